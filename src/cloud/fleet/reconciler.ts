import type { NodeWriter, Step } from "./step.js";

export interface ReconcilerOptions {
  writer: NodeWriter;
  concurrency: number;
  stepsOf(name: string): Step[];
  now(): number;
  /** Runs `action` later, and returns a function that cancels it. */
  after(delayMs: number, action: () => void): () => void;
  /** Told of each failed write: how long until the next attempt, and whether the trouble is the whole server's. */
  onFailure(error: unknown, failures: number): { waitMs: number; isServerWide: boolean };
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
  // By instance and kind of step, so that one refused write does not hold up the instance's others.
  const setbacks = new Map<string, Record<string, { failures: number; until: number } | undefined>>();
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

  async function attempt(name: string, step: Step): Promise<void> {
    const release = (): void => {
      busy.delete(name);
      wake(name);
    };
    const own = setbacks.get(name);
    busy.add(name);
    try {
      await step.run(options.writer);
      if (own) own[step.kind] = undefined;
      release();
    } catch (error) {
      if (!isRunning) return;
      const failures = (own?.[step.kind]?.failures ?? 0) + 1;
      const { waitMs, isServerWide } = options.onFailure(error, failures);
      setbacks.set(name, { ...own, [step.kind]: { failures, until: options.now() + waitMs } });
      // A server in trouble should see fewer requests, so the write keeps its slot. One that is refused must not stall the others.
      if (isServerWide) options.after(waitMs, release);
      else release();
    }
  }

  function nextStep(name: string): Step | undefined {
    const own = setbacks.get(name);
    const steps = options
      .stepsOf(name)
      .map((step) => (own ? { ...step, at: Math.max(step.at, own[step.kind]?.until ?? 0) } : step));
    if (steps.length === 0) setbacks.delete(name);
    return steps.sort((a, b) => a.at - b.at)[0];
  }

  function pump(): void {
    while (isRunning && busy.size < options.concurrency) {
      const name = queue[head];
      if (name === undefined) break;
      head++;
      queued.delete(name);
      timers.get(name)?.();
      timers.delete(name);
      const step = nextStep(name);
      if (!step || step.at === Infinity) continue;
      const waitMs = step.at - options.now();
      if (waitMs > 0)
        timers.set(
          name,
          options.after(Math.min(Math.ceil(waitMs), longestWaitMs), () => wake(name)),
        );
      else void attempt(name, step);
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
