import type { RunEvent } from "../record/events.js";

const windowSeconds = 60;

/** Follows a run's events, to find how much of its busiest measured minute was real time. */
export class WorkMeter {
  /** The first event of each second, back to the last before the window. */
  private readonly samples: { at: number; realSeconds: number }[] = [];
  /** Undefined until a minute has been measured. */
  share: number | undefined;

  see({ type, at }: RunEvent, realSeconds: number): void {
    const { samples } = this;
    const last = samples.at(-1);
    if (last ? at < last.at + 1 : type !== "measuring") return;
    samples.push({ at, realSeconds });
    while ((samples[1]?.at ?? Infinity) <= at - windowSeconds) samples.shift();
    const [first] = samples;
    if (first && first.at <= at - windowSeconds)
      this.share = Math.max(this.share ?? 0, (realSeconds - first.realSeconds) / windowSeconds);
  }
}
