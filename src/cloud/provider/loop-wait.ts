import { Counter } from "prom-client";
import type { Registry } from "prom-client";

/** Takes a call, and the time that was spent on it, in seconds on a steady clock. */
export type RecordWait = (method: string, from: number, to: number) => void;

/** Where each stretch of a loop begins, in seconds. */
const starts = [0, ...Array.from({ length: 15 }, (_, index) => 2 ** index / 64)];

const slowSeconds = 0.05;

/**
 * A loop of the autoscaler's begins with a Refresh, and only the autoscaler knows when it ends. So the provider counts
 * its time by how long after the Refresh that came, and whoever knows the loop's length can tell what lay inside it.
 */
export function createLoopWait(registry: Registry): RecordWait {
  const waits = starts.map(() => 0);
  let refreshedAt = Infinity;
  let lastEndedAt = -Infinity;
  let slowEndedAt = -Infinity;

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

  return (method, from, to) => {
    // The autoscaler deletes nodes beside its loop, which goes on meanwhile.
    if (method === "NodeGroupDeleteNodes") return;
    if (method === "Refresh") refreshedAt = from;
    // Calls that overlap make the loop wait only once, but a quick call must not hide the slow one around it.
    const isSlow = to - from > slowSeconds;
    const first = Math.max(from, isSlow ? slowEndedAt : lastEndedAt) - refreshedAt;
    const last = to - refreshedAt;
    lastEndedAt = to;
    if (isSlow) slowEndedAt = to;
    for (let index = 0; (starts[index] ?? Infinity) < last; index++) {
      const overlap = Math.min(last, starts[index + 1] ?? Infinity) - Math.max(first, starts[index] ?? 0);
      if (overlap > 0) waits[index] = (waits[index] ?? 0) + overlap;
    }
  };
}
