import type { Sight } from "./sight.js";

/** On the machine's clock. Anything shorter may be no more than a busy moment. */
export const shortestStallMs = 1000;

/**
 * Returns a function to call several times a second, which reports the programs that `stopped` has named, and any long
 * time between two calls. The last call says so, and ends all that are open.
 */
export function followStalls(
  { emit, clock }: Pick<Sight, "emit" | "clock">,
  stopped: () => string[],
): (isLast?: boolean) => void {
  const open = new Map<string, number>();
  let last = { ms: performance.now(), at: clock.time() };
  return (isLast = false) => {
    const now = { ms: performance.now(), at: clock.time() };
    if (now.ms - last.ms > shortestStallMs) emit({ type: "stall", program: "runner", since: last.at });
    const programs = stopped();
    for (const program of programs) if (!open.has(program)) open.set(program, last.at);
    for (const [program, since] of open) {
      if (!isLast && programs.includes(program)) continue;
      emit({ type: "stall", program, since });
      open.delete(program);
    }
    last = now;
  };
}
