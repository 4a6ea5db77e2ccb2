import type { History } from "../history/history.js";
import type { Span } from "../history/level.js";
import type { Phase } from "../history/phases.js";
import type { PodLife, Tally } from "../history/tally.js";
import { outagesIn } from "./recovery.js";
import type { Outage } from "./recovery.js";
import { hadChance } from "./unbound.js";

export interface Wait {
  seconds: number;
  /** Only the wait of a pod that was bound is known in full. */
  end: "bound" | "deleted" | "still-waiting";
  isReplacement: boolean;
}

/** The part of a run that one set of figures is about. */
export interface View extends Span {
  history: History;
  tally: Tally;
  /** All that needed a node, also those that had no chance of one. */
  podCount: number;
  /** Those that had a chance, oldest first. */
  pods: PodLife[];
  /** The pods of the whole run that could never run. */
  setAside: Set<PodLife>;
  /** The waits of its pods that are not set aside, shortest first. */
  waits: Wait[];
  /** The longest comes first. */
  outages: Outage[];
  /** The time that its figures rest on, which is longer if its pods waited from before it or until after it. */
  reach: Span;
  /** The phases that lie in its time. */
  phases: Phase[];
  isPhase: boolean;
  /** Where its time ends before a sweep cuts it. Counters are read too seldom to be cut, so they count up to here. */
  wholeTo: number;
}

export function viewOf(
  given: Pick<View, "history" | "tally" | "pods" | "setAside" | "phases" | "isPhase" | "wholeTo">,
  span: Span,
): View {
  const { history, tally, setAside } = given;
  const reach = { ...span };
  const pods = given.pods.filter((pod) => hadChance(pod, history.now));
  const waits = pods
    .filter((pod) => !setAside.has(pod))
    .map(({ bornAt, boundAt, endedAt, isReplacement = false }): Wait => {
      // A pod that was never bound counts with the time it had waited, so that giving up does not look fast.
      const until = boundAt ?? endedAt;
      reach.from = Math.min(reach.from, bornAt);
      reach.to = Math.max(reach.to, until ?? history.now);
      const end = boundAt !== undefined ? "bound" : endedAt !== undefined ? "deleted" : "still-waiting";
      return { seconds: (until ?? history.now) - bornAt, end, isReplacement };
    });
  const outages = outagesIn(tally, span, history.now);
  for (const { to } of outages) reach.to = Math.max(reach.to, to);
  return {
    ...span,
    ...given,
    podCount: given.pods.length,
    pods: pods.toSorted((a, b) => a.bornAt - b.bornAt),
    outages,
    waits: waits.sort((a, b) => a.seconds - b.seconds),
    reach,
  };
}
