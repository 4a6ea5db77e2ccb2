import { messageOf } from "../../../base/errors.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import type { WatchOptions } from "../../../kube/watch.js";
import type { Emit, Source } from "../../record/events.js";

/** What an observer reports through. */
export interface Sight {
  client: DirectClient;
  emit: Emit;
  /** Simulated seconds since the first step, now or at a time as from Date.now(). */
  time: (wallMs?: number) => number;
  signal: AbortSignal;
}

export interface WatchSight extends Pick<WatchOptions<never>, "onRestart" | "onResume" | "signal"> {
  /** When something happened that is only now seen, by its own timestamp. Undefined if the watch has been in step. */
  backdate(timestamp: string | undefined): number | undefined;
}

/** Records each break of a watch as a gap. */
export function watchSight({ emit, time, signal }: Sight, source: Source): WatchSight {
  let gap: { fromMs: number; untilMs: number } | undefined;
  return {
    signal,
    onRestart(_reason, error, lastHeardMs) {
      if (gap?.untilMs === Infinity) return;
      gap = { fromMs: lastHeardMs, untilMs: Infinity };
      emit({ type: "gap", source, reason: messageOf(error), since: time(lastHeardMs) });
    },
    onResume() {
      // What was missed comes in the moments after.
      if (gap) gap.untilMs = Date.now() + 1000;
      emit({ type: "gap-end", source });
    },
    backdate(timestamp) {
      if (!gap || Date.now() > gap.untilMs || !timestamp) return undefined;
      // Timestamps are cut to whole seconds, and come from another machine's clock.
      return time(Math.min(Date.now(), Math.max(gap.fromMs, Date.parse(timestamp) + 500)));
    },
  };
}
