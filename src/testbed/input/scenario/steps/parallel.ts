import { sideBySide } from "../../../run/steps/side-by-side.js";
import type { Action, Step } from "../step.js";

export const secondsOf = (steps: Step[]): number => steps.reduce((sum, { seconds = 0 }) => sum + seconds, 0);

/** Runs the branches side by side. The first to fail ends the others. */
export function parallel(branches: Step[][]): Action {
  const inner = branches.flat();
  return {
    title: `in parallel: ${inner
      .slice(0, 4)
      .map(({ title }) => title)
      .join("; ")}${inner.length > 4 ? "; ..." : ""}`,
    changesLoad: inner.some(({ changesLoad }) => changesLoad),
    seconds: Math.max(...branches.map(secondsOf)),
    inner,
    async perform(outer) {
      const { context, failing } = sideBySide(outer);
      async function follow(branch: Step[]): Promise<void> {
        for (const step of branch) {
          context.signal.throwIfAborted();
          await step.perform(context);
        }
      }
      await Promise.all(
        branches.map((branch) => follow(branch).catch((error: unknown) => failing.abort(error))),
      );
      failing.signal.throwIfAborted();
    },
  };
}
