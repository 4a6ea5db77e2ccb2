import { isSeen } from "../figures/figure.js";
import type { Figure, SeenFigure } from "../figures/figure.js";
import type { FigureName } from "../figures/figures.js";
import { formatFigure } from "../figures/format.js";
import { estimate } from "./estimate.js";
import type { Estimate } from "./estimate.js";
import { meanOf } from "./mean.js";
import { standingOf } from "./standing.js";
import type { Difference } from "./standing.js";

/** One figure of a variant against the baseline's, seed by seed. */
export interface Pairing {
  baseline: SeenFigure & Estimate;
  own: SeenFigure & Estimate;
  values: { base: number; own: number }[];
  looks: number;
  /** Sums of equal things in another order differ by this much. */
  dust: number;
}

export type Pair = [baseline: Figure, own: Figure];

/** Returns the pairing, or the reason why the two sides cannot be compared. */
export function pairUp(
  pairs: Pair[],
  looks: number,
  names = ["the baseline", "the variant"],
): Pairing | string {
  if (pairs.length === 0) return "no seed has a result for both";
  const baseline = meanOf(
    pairs.map(([base]) => base),
    looks,
  );
  const own = meanOf(
    pairs.map(([, figure]) => figure),
    looks,
  );
  if (baseline.kind === "unseen") return `${names[0]} did not measure it: ${baseline.reason}`;
  if (own.kind === "unseen") return `${names[1]} did not measure it: ${own.reason}`;
  const values = pairs.flatMap(([a, b]) => (isSeen(a) && isSeen(b) ? [{ base: a.value, own: b.value }] : []));
  return { baseline, own, values, looks, dust: 1e-9 * Math.abs(baseline.mean) };
}

export function boundOf({ baseline, own }: Pairing): Difference["bound"] {
  if (own.kind === "at-least") return baseline.kind === "at-least" ? "unknown" : "at least";
  return baseline.kind === "at-least" ? "at most" : undefined;
}

export const isGuessedIn = ({ baseline, own }: Pairing): Difference["isGuessed"] =>
  (baseline.guessed ?? own.guessed) && true;

export function differenceOf(name: FigureName, pairing: Pairing | string): Difference | null {
  if (typeof pairing === "string") return null;
  const { baseline, own, values, looks, dust } = pairing;
  const difference = estimate(
    values.map((each) => each.own - each.base),
    looks,
  );
  const [low, high] = difference.interval ?? [];
  const verdict: Difference["verdict"] =
    low === undefined || high === undefined
      ? "one seed gives no interval"
      : low > dust && baseline.kind === "value"
        ? "higher"
        : high < -dust && own.kind === "value"
          ? "lower"
          : "no clear difference";
  const facts = {
    ...difference,
    baseline: baseline.mean,
    verdict,
    bound: boundOf(pairing),
    isGuessed: isGuessedIn(pairing),
  };
  return { ...facts, standing: standingOf(name, facts) };
}

const sign = (value: number): string => (value < 0 ? "" : "+");
export const formatChange = (figure: FigureName, value: number, isGuessed = false): string =>
  sign(value) + formatFigure(figure, value, isGuessed);
export const formatShare = (share: number): string => `${sign(share)}${Number((share * 100).toFixed(1))}%`;

/** Returns text such as "-12% (-15% to -9%)", or in the figure's unit. */
export function describeDifference(
  figure: FigureName,
  { mean, interval, baseline, bound, isGuessed }: Omit<Difference, "verdict" | "standing">,
  asShare: boolean,
): string {
  const format = (value: number): string =>
    asShare && baseline !== 0
      ? formatShare(value / Math.abs(baseline))
      : formatChange(figure, value, isGuessed);
  const text = interval ? `${format(mean)} (${interval.map(format).join(" to ")})` : format(mean);
  return bound === "unknown" ? `${text} so far` : bound ? `${bound} ${text}` : text;
}
