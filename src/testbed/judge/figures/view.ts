import type { History } from "../history/history.js";
import type { Span } from "../history/level.js";
import type { PodLife, Tally } from "../history/tally.js";

/** Why a figure has no value. */
export class Unseen {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** The part of a run that one set of figures is about. */
export interface View extends Span {
  history: History;
  tally: Tally;
  pods: PodLife[];
  /** Their waits, shortest first. */
  waits: number[];
}

export function viewOf(history: History, tally: Tally, span: Span, pods: PodLife[]): View {
  // A pod that was never bound counts with the time it had waited, so that giving up does not look fast.
  const waits = pods
    .map(({ bornAt, boundAt, endedAt }) => (boundAt ?? endedAt ?? history.now) - bornAt)
    .sort((a, b) => a - b);
  return { ...span, history, tally, pods, waits };
}
