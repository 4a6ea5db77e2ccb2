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
  function meansOf(side: 0 | 1): { loops: number; seconds: number; total: number } {
    const mean = (...names: FigureName[]): number =>
      sumOf(pairs, (pair) =>
        names.reduce((product, each) => product * (plainValue(pair[side](each)) ?? NaN), 1),
      ) / pairs.length;
    return { loops: mean("loops"), seconds: mean("duration"), total: mean("loops", name) };
  }
  const [base, own] = [meansOf(0), meansOf(1)];
  const scale = own.seconds / base.seconds;
  const expected = base.loops * scale;
  // Where a span begins and ends decides on one loop.
  if (!(Math.abs(own.loops - expected) > Math.max(1.5, noticeable.other * expected))) return undefined;
  return `It ran ${plural(Math.round(own.loops), "loop")} in a time in which the baseline ran ${Math.round(expected)}, so means per loop are not alike. In all, its loops took ${formatFigure(name, own.total)} against ${formatFigure(name, base.total * scale)}.`;
}
