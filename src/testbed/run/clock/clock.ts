import { setTimeout as sleep } from "node:timers/promises";

// A timer of more than 24 days would fire at once.
const longestTimerMs = 86_400_000;

/** Simulated seconds: 0 until it starts, and fixed once it stops. */
export class Clock {
  readonly speed: number;
  private startedMs: number | undefined;
  private stoppedMs: number | undefined;

  constructor(speed: number) {
    this.speed = speed;
  }

  start(): void {
    this.startedMs = performance.now();
  }

  stop(): void {
    this.stoppedMs ??= performance.now();
  }

  /** Now, or at a time as from Date.now(). */
  time(wallMs?: number): number {
    const now = performance.now();
    const ms = Math.min(wallMs === undefined ? now : now + wallMs - Date.now(), this.stoppedMs ?? Infinity);
    return this.startedMs === undefined ? 0 : Math.round((ms - this.startedMs) * this.speed * 1000) / 1e6;
  }

  async sleepUntil(time: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (this.time() < time)
      await sleep(Math.min(((time - this.time()) * 1000) / this.speed, longestTimerMs), undefined, {
        signal,
      });
  }
}
