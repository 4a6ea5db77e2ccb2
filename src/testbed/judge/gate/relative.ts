import { formatFigure } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";

/** How far a figure may lie from the baseline's: in its own unit, or as a share of the baseline. */
export interface RelativeThreshold {
  scope?: string;
  figure: FigureName;
  side: "min" | "max";
  amount: number;
  isShare: boolean;
}

export interface Verdict {
  title: string;
  met: boolean;
  trusted: boolean;
  /** What was seen. */
  detail: string;
}

export const describeVerdict = ({ met, trusted }: Verdict): string =>
  (met ? "met" : "MISSED") + (trusted ? "" : "; untrusted");

/** The largest or smallest difference from `baseline` that is allowed. */
const limitOf = ({ amount, isShare }: RelativeThreshold, baseline: number): number =>
  isShare ? amount * Math.abs(baseline) : amount;

export const isPast = (threshold: RelativeThreshold, baseline: number, difference: number): boolean =>
  (threshold.side === "max" ? 1 : -1) * (difference - limitOf(threshold, baseline)) >
  1e-9 * Math.abs(baseline);

const sign = (value: number): string => (value < 0 ? "" : "+");
export const formatChange = (figure: FigureName, value: number): string =>
  sign(value) + formatFigure(figure, value);
export const formatShare = (share: number): string => `${sign(share)}${Number((share * 100).toFixed(1))}%`;

export const describeRelative = ({ figure, side, amount, isShare }: RelativeThreshold): string =>
  `at ${side === "max" ? "most" : "least"} ${isShare ? formatShare(amount) : formatChange(figure, amount)} against the baseline`;
