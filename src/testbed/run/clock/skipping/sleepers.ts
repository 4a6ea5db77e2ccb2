/** Timers on a clock that Node does not know of. Whoever moves that clock calls `wake`. */
export class Sleepers {
  private readonly all = new Set<{ dueMs: number; end(): void }>();

  get nextMs(): number {
    let next = Infinity;
    for (const { dueMs } of this.all) next = Math.min(next, dueMs);
    return next;
  }

  until(dueMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const end = (): void => {
        this.all.delete(sleeper);
        signal.removeEventListener("abort", end);
        if (signal.aborted) reject(signal.reason as Error);
        else resolve();
      };
      const sleeper = { dueMs, end };
      this.all.add(sleeper);
      signal.addEventListener("abort", end);
    });
  }

  wake(nowMs: number): void {
    for (const sleeper of this.all) if (sleeper.dueMs <= nowMs) sleeper.end();
  }
}
