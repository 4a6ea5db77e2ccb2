import { sumOf } from "../../../../base/sum.js";
import type { Action, Step } from "../step.js";

export const secondsOf = (steps: Step[]): number => sumOf(steps, ({ seconds = 0 }) => seconds);

export function parallel(branches: Step[][]): Action {
  const inner = branches.flat();
  const dates = new Set(
    branches.flatMap((branch) =>
      branch.flatMap(
        ({ replayed }, index) =>
          replayed?.dates.map((date) => date - secondsOf(branch.slice(0, index))) ?? [],
      ),
    ),
  );
  return {
    title: `in parallel: ${inner
      .slice(0, 4)
      .map(({ title }) => title)
      .join("; ")}${inner.length > 4 ? "; ..." : ""}`,
    changesLoad: inner.some(({ changesLoad }) => changesLoad),
    seconds: Math.max(...branches.map(secondsOf)),
    replayed: { dates: [...dates], skipsStart: false },
    inner,
    task: { do: "parallel", branches: branches.map((branch) => branch.map(({ task }) => task)) },
  };
}
