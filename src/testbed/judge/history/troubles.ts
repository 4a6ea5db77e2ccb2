import type { EventOf } from "../../record/events.js";

/** What went wrong in the autoscaler. */
export class Troubles {
  readonly errors: EventOf<"autoscaler-error">[] = [];
}
