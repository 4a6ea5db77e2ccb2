import { sumOf } from "../../../base/sum.js";
import { plural } from "../../../base/wording.js";
import { plainValue } from "../figures/figure.js";
import type { Figure } from "../figures/figure.js";
import type { FigureName } from "../figures/figures.js";
import { formatFigure } from "../figures/format.js";
import { noticeable } from "./standing.js";

type FigureOf = (name: FigureName) => Figure;

const perLoopFigures: FigureName[] = ["loopCpuMean", "loopMean", "loopProviderMean"];

/** Extra loops are mostly cheap ones, which lower a mean though more work is done. Returns that doubt on a figure, if it holds. */
export function unevenLoopsDoubt(
  name: FigureName,
  pairs: [baseline: FigureOf, own: FigureOf][],
): string | undefined {
  if (!perLoopFigures.includes(name)) return undefined;
  function meansOf(side: 0 | 1): Record<"loops" | "seconds" | "asleep" | "total", number> {
    const mean = (...names: FigureName[]): number =>
      sumOf(pairs, (pair) =>
        names.reduce((product, each) => product * (plainValue(pair[side](each)) ?? NaN), 1),
      ) / pairs.length;
    const seconds = mean("duration");
    return {
      loops: mean("loops"),
      seconds,
      asleep: seconds - mean("loops", "loopMean"),
      total: mean("loops", name),
    };
  }
  const [base, own] = [meansOf(0), meansOf(1)];
  // The autoscaler sleeps a whole scan interval after each loop, so a faster loop alone makes for more of them.
  const expected = (base.loops * own.asleep) / base.asleep;
  // Where a span begins and ends decides on one loop.
  const isUneven = Math.abs(own.loops - expected) > Math.max(1.5, noticeable.other * expected);
  if (!isUneven || !Number.isFinite(own.total + base.total)) return undefined;
  return `It ran ${plural(Math.round(own.loops), "loop")} where the baseline's pauses would give ${Math.round(expected)}, so means per loop are not alike. In all, its loops took ${formatFigure(name, own.total)} against ${formatFigure(name, (base.total * own.seconds) / base.seconds)}.`;
}
