import { Counter } from "prom-client";
import type { Registry } from "prom-client";

/** Takes a call, and the time that was spent on it, in seconds on a steady clock. */
export type RecordWait = (method: string, from: number, to: number) => void;

/** Where each stretch of a loop begins, in seconds. */
const starts = [0, ...Array.from({ length: 15 }, (_, index) => 2 ** index / 64)];

/** A slow call that spans more calls than this counts the earliest of them again. */
const mostRemembered = 4096;

/**
 * A loop of the autoscaler's begins with a Refresh, and only the autoscaler knows when it ends. So the provider counts
 * its time by how long after the Refresh that came, and whoever knows the loop's length can tell what lay inside it.
 */
export function createLoopWait(registry: Registry): RecordWait {
  const waits = starts.map(() => 0);
  let refreshedAt = Infinity;
  /** The stretches that have been counted, in order. */
  let counted: { from: number; to: number }[] = [];

  new Counter({
    name: "kwok_provider_grpc_loop_wait_seconds_total",
    help: "Time spent on calls that a loop waits for, by the seconds after its Refresh from which it was spent.",
    labelNames: ["from"],
    registers: [registry],
    collect() {
      this.reset();
      starts.forEach((from, index) => this.inc({ from }, waits[index]));
    },
  });

  function count(from: number, to: number): void {
    const [first, last] = [from - refreshedAt, to - refreshedAt];
    for (let index = 0; (starts[index] ?? Infinity) < last; index++) {
      const overlap = Math.min(last, starts[index + 1] ?? Infinity) - Math.max(first, starts[index] ?? 0);
      if (overlap > 0) waits[index] = (waits[index] ?? 0) + overlap;
    }
  }

  return (method, from, to) => {
    // The autoscaler deletes nodes beside its loop, which goes on meanwhile.
    if (method === "NodeGroupDeleteNodes") return;
    if (method === "Refresh") refreshedAt = from;
    // Calls that overlap make the loop wait only once, so a call counts only the gaps that others have left in it.
    let gapEnd = to;
    for (let last = counted.at(-1); last && last.to > from; last = counted.at(-1)) {
      count(last.to, gapEnd);
      gapEnd = last.from;
      counted.pop();
    }
    count(from, gapEnd);
    counted.push({ from: Math.min(from, gapEnd), to });
    if (counted.length > 2 * mostRemembered) counted = counted.slice(mostRemembered);
  };
}
