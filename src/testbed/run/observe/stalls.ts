import type { Recorder } from "./recorder.js";

/** A shorter time on the machine's clock may be no more than a busy moment. */
export const shortestStallMs = 1000;

/**
 * Returns a function to call several times a second, which reports the programs that `stopped` has named, and any long
 * time between two calls. The last call says so, and ends all that are open.
 */
export function followStalls(
  { emit, clock }: Pick<Recorder, "emit" | "clock">,
  stopped: () => string[],
): (isLast?: boolean) => void {
  const open = new Map<string, number>();
  let last = { seconds: clock.realSeconds(), at: clock.time() };
  return (isLast = false) => {
    const now = { seconds: clock.realSeconds(), at: clock.time() };
    // Time is skipped only while no program is stopped.
    const unskipped = now.seconds - last.seconds;
    const since = Math.max(last.at, now.at - unskipped);
    const until = Math.min(now.at, last.at + unskipped);
    if (unskipped > shortestStallMs / 1000) emit({ type: "stall", program: "runner", since });
    const programs = stopped();
    for (const program of programs) if (!open.has(program)) open.set(program, since);
    for (const [program, from] of open) {
      const isStopped = programs.includes(program);
      if (isStopped && !isLast) continue;
      emit({ type: "stall", program, since: from, at: isStopped ? now.at : until });
      open.delete(program);
    }
    last = now;
  };
}
