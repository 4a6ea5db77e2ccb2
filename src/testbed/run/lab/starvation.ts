import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { statOf } from "../../../base/process-id.js";
import { sumOf } from "../../../base/sum.js";

type Readings = [key: string, seconds: number][];

const ticksPerSecond = 100;
const mostExcessSeconds = 0.2;

/** By thread, the seconds for which Linux has had it ready to run and on no processor. */
function delaysOf(pid: number | undefined): Readings {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => [
      thread,
      Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "latin1").split(" ")[1]) / 1e9,
    ]);
  } catch {
    // The process may be between two starts, and another system has no such files.
    return [];
  }
}

function cpuTimeOf(pid: number): Readings {
  const [user, system] = statOf(pid).slice(11, 13);
  return user ? [[String(pid), (Number(user) + Number(system)) / ticksPerSecond]] : [];
}

const machineCpuTime = (): Readings => [
  ["machine", sumOf(cpus(), ({ times: { user, nice, sys } }) => user + nice + sys) / 1000],
];

/** Returns a function that tells by how much the readings have grown since its last call. */
function follow(read: () => Readings): () => number {
  const seen = new Map<string, number>();
  return () =>
    sumOf(read(), ([key, seconds]) => {
      const growth = Math.max(0, seconds - (seen.get(key) ?? 0));
      seen.set(key, seconds);
      return growth;
    });
}

/**
 * Returns a function that tells how long the autoscaler and the provider have waited for a processor since its last call.
 * A lab's own programs get in each other's way on any machine, so the wait counts in full only if other work kept a processor busy.
 */
export function followStarvation(pids: () => Record<string, number>): () => number {
  const waited = follow(() => [pids().autoscaler, pids().provider].flatMap(delaysOf));
  const ours = follow(() => [process.pid, ...Object.values(pids())].flatMap(cpuTimeOf));
  const all = follow(machineCpuTime);
  const elapsed = follow(() => [["clock", performance.now() / 1000]]);
  /** The kernel counts in ticks, so one reading can credit the lab with more than the machine did. The next makes up for it. */
  let excess = 0;
  return () => {
    const others = all() - ours() - excess;
    excess = Math.min(Math.max(0, -others), mostExcessSeconds);
    const share = Math.min(1, others / elapsed());
    return Number(Math.max(0, Math.min(waited() * share, others)).toFixed(4));
  };
}
