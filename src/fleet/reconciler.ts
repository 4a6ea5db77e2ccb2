import type { NodeWriter, Step } from "./steps.js";

export interface ReconcilerOptions {
  writer: NodeWriter;
  concurrency: number;
  nextStep(name: string): Step | undefined;
  now(): number;
  /** Runs `action` later, and returns a function that cancels it. */
  after(delayMs: number, action: () => void): () => void;
  /** Told of each failed write; returns how long to wait before the next attempt. */
  retryDelayMs(error: unknown, failures: number): number;
}

export interface Reconciler {
  wake(name: string): void;
  start(): void;
  stop(): void;
}

// Timers overflow after 24 days; a step that is further off is simply looked at again.
const longestWaitMs = 86_400_000;

/** Runs each instance's next step: one at a time per instance, and a bounded number in all. */
export function createReconciler(options: ReconcilerOptions): Reconciler {
  // Woken instances in order of arrival. A Set alone is slow to take from once many entries are deleted.
  let queue: string[] = [];
  let head = 0;
  const queued = new Set<string>();
  const busy = new Set<string>();
  const timers = new Map<string, () => void>();
  let isRunning = false;
  let isPumpDue = false;

  function wake(name: string): void {
    if (queued.has(name) || busy.has(name)) return;
    queued.add(name);
    queue.push(name);
    if (isPumpDue) return;
    isPumpDue = true;
    // Later, so that the change that woke us is complete.
    queueMicrotask(pump);
  }

  // A failed write keeps its slot while it waits, so an API server in trouble sees fewer requests, not more.
  async function attempt(name: string, step: Step, failures: number): Promise<void> {
    busy.add(name);
    try {
      await step.run(options.writer);
      release(name, 0);
    } catch (error) {
      if (isRunning)
        options.after(options.retryDelayMs(error, failures + 1), () => release(name, failures + 1));
    }
  }

  const failureCounts = new Map<string, number>();
  function release(name: string, failures: number): void {
    if (failures > 0) failureCounts.set(name, failures);
    busy.delete(name);
    wake(name);
  }

  function pump(): void {
    while (isRunning && busy.size < options.concurrency) {
      const name = queue[head];
      if (name === undefined) break;
      head++;
      queued.delete(name);
      timers.get(name)?.();
      timers.delete(name);
      const failures = failureCounts.get(name) ?? 0;
      failureCounts.delete(name);
      const step = options.nextStep(name);
      if (!step || step.at === Infinity) continue;
      const waitMs = step.at - options.now();
      if (waitMs > 0)
        timers.set(
          name,
          options.after(Math.min(Math.ceil(waitMs), longestWaitMs), () => wake(name)),
        );
      else void attempt(name, step, failures);
    }
    if (head * 2 > queue.length) [queue, head] = [queue.slice(head), 0];
    isPumpDue = false;
  }

  return {
    wake,
    start() {
      isRunning = true;
      pump();
    },
    stop() {
      isRunning = false;
      for (const cancel of timers.values()) cancel();
    },
  };
}
