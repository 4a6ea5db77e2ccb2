import type { EventOf, PodShape } from "../../record/events.js";

/** The latest that the autoscaler, the scheduler and the controllers have said, apart from decisions and errors. */
export interface Statements {
  /** By subject, then by author. */
  notes: Map<string, Map<string, EventOf<"note">>>;
  /** By the pod's shape, as the autoscaler tries one pod of each kind; then by group. */
  turnDowns: Map<PodShape, Map<string, EventOf<"turned-down">>>;
  /** The autoscaler's status ConfigMap. */
  status?: EventOf<"status">;
}
