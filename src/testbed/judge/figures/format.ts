import { formatMoney, formatTime, someOf } from "../../../base/wording.js";
import { isSeen } from "./figure.js";
import type { Figure } from "./figure.js";
import { figureTable } from "./figures.js";
import type { FigureName } from "./figures.js";
import { splitScope } from "./scope.js";
import type { Scope } from "./scope.js";

/** As thresholds' titles have it, by which programs know them. */
export function formatPlainly(name: FigureName, value: number): string {
  const short = Math.abs(value) >= 1000 ? String(Math.round(value)) : String(Number(value.toPrecision(3)));
  const { unit } = figureTable[name];
  if (unit === "bytes") return `${Number((value / 2 ** 20).toFixed(1))} MiB`;
  return unit === "seconds" ? `${short} s` : unit === "share" ? `${(value * 100).toFixed(1)}%` : short;
}

export function formatFigure(name: FigureName, value: number | null | undefined, isGuessed = false): string {
  if (value === null || value === undefined) return "-";
  const [{ unit }, size] = [figureTable[name], Math.abs(value)];
  if (unit === "money") return formatMoney(value, isGuessed);
  if (unit === "seconds" && size >= 120) return (value < 0 ? "-" : "") + formatTime(size);
  return size >= 1000 && unit !== "share" && unit !== "bytes"
    ? Math.round(value).toLocaleString("en")
    : formatPlainly(name, value);
}

/** For a sentence, as "pod wait (max) of the workload web". */
export function nameInWords(name: FigureName, scope?: Scope): string {
  const words = figureTable[name].label
    .replace(/, (.*)/, " ($1)")
    .replace(/^[A-Z](?![a-z]?[A-Z])/, (first) => first.toLowerCase());
  if (!scope) return words;
  const [part, own] = splitScope(scope);
  return part === "phases" ? `${words} in the phase "${own}"` : `${words} of the ${part.slice(0, -1)} ${own}`;
}

/** With ">=" before a lower bound. */
export const describeFigure = (name: FigureName, figure: Figure): string =>
  isSeen(figure)
    ? `${figure.kind === "at-least" ? ">= " : ""}${formatFigure(name, figure.value, Boolean(figure.guessed))}`
    : "-";

export const restsOnGuess = "rests on a guessed price";

export const describeGuesses = (types: string[]): string =>
  `A ~ marks an amount that rests on the guessed price of ${someOf(types)}; correct that in prices.csv.`;

/** What a reader must know beside the number. */
export const remarksOn = (figure: Figure): string[] => [
  ...(figure.doubts.length > 0 ? ["untrusted"] : []),
  ...(figure.guessed ? [restsOnGuess] : []),
  ...(figure.kind === "value" ? [] : [figure.reason]),
];
