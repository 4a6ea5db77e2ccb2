import { readdirSync, readFileSync } from "node:fs";

/** By thread, the seconds for which Linux has had it ready to run and on no processor. */
function delaysOf(pid: number | undefined): [thread: string, seconds: number][] {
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

/** Returns a function that tells how long these processes have waited for a processor since its last call. */
export function followStarvation(pids: () => (number | undefined)[]): () => number {
  const seen = new Map<string, number>();
  return () => {
    let total = 0;
    for (const [thread, seconds] of pids().flatMap(delaysOf)) {
      total += Math.max(0, seconds - (seen.get(thread) ?? 0));
      seen.set(thread, seconds);
    }
    return Number(total.toFixed(4));
  };
}
