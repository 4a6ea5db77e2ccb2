import { isSeen } from "./figure.js";
import type { Figure } from "./figure.js";
import { figureTable } from "./figures.js";
import type { FigureName } from "./figures.js";

export function formatFigure(name: FigureName, value: number | null | undefined): string {
  if (value === null || value === undefined) return "-";
  const short = Math.abs(value) >= 1000 ? String(Math.round(value)) : String(Number(value.toPrecision(3)));
  return { seconds: `${short} s`, count: short, share: `${(value * 100).toFixed(1)}%`, amount: short }[
    figureTable[name].unit
  ];
}

/** With ">=" before a lower bound. */
export const describeFigure = (name: FigureName, figure: Figure): string =>
  isSeen(figure) ? `${figure.kind === "at-least" ? ">= " : ""}${formatFigure(name, figure.value)}` : "-";

/** What a reader must know beside the number. */
export const remarksOn = (figure: Figure): string[] => [
  ...(figure.doubts.length > 0 ? ["untrusted"] : []),
  ...(figure.kind === "value" ? [] : [figure.reason]),
];
