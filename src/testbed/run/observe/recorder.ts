import { messageOf } from "../../../base/errors.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import type { WatchOptions } from "../../../kube/watch.js";
import type { Emit, Source } from "../../record/events.js";
import { Clock } from "../clock/clock.js";

/** What an observer reports through. */
export interface Recorder {
  client: DirectClient;
  emit: Emit;
  clock: Clock;
  signal: AbortSignal;
}

export interface GapTracker extends Pick<WatchOptions<never>, "onRestart" | "onResume" | "signal"> {
  /** When something happened that is only now seen, by its own timestamp. Undefined if the watch has been in step. */
  backdate(timestamp: string | undefined): number | undefined;
}

/** Records each break of a watch as a gap. */
export function trackGaps({ emit, clock, signal }: Recorder, source: Source): GapTracker {
  let gap: { fromMs: number; untilMs: number } | undefined;
  return {
    signal,
    onRestart(_reason, error, lastHeardMs) {
      if (gap?.untilMs === Infinity) return;
      gap = { fromMs: clock.wallMs() - (Date.now() - lastHeardMs), untilMs: Infinity };
      emit({ type: "gap", source, reason: messageOf(error), since: clock.time(gap.fromMs) });
    },
    onResume() {
      // What was missed comes in the moments after.
      if (gap) gap.untilMs = clock.wallMs() + 1000;
      emit({ type: "gap-end", source });
    },
    backdate(timestamp) {
      if (!gap || clock.wallMs() > gap.untilMs || !timestamp) return undefined;
      // Timestamps are cut to whole seconds, and come from another machine's clock.
      return clock.time(Math.min(clock.wallMs(), Math.max(gap.fromMs, Date.parse(timestamp) + 500)));
    },
  };
}
