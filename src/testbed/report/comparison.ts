import { readFlags } from "../../autoscaler/flags.js";
import { figureNames, figureTable, formatFigure } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeRelative, formatChange, formatShare, isPast } from "../judge/gate/relative.js";
import type { RelativeThreshold, Verdict } from "../judge/gate/relative.js";
import { figuresAt, pathOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { chartsOf } from "./charts.js";
import { page, paragraph, tableHtml } from "./page.js";
import { setupTable } from "./tables.js";
import type { Table } from "./tables.js";

export interface Difference {
  figure: FigureName;
  a: number | null;
  b: number | null;
  difference: number | null;
}

export function differences(first: Result, second: Result): Difference[] {
  return figureNames.map((figure) => {
    const [a, b] = [first.figures[figure], second.figures[figure]];
    return { figure, a, b, difference: a === null || b === null ? null : b - a };
  });
}

export interface SettingDifference {
  setting: string;
  a: string | null;
  b: string | null;
}

/** A result of the first release has no settings, so then only the rest is compared. */
export function settingDifferences(first: Result, second: Result): SettingDifference[] {
  const flatten = ({
    seed,
    speed,
    versions,
    autoscalerFlags,
    settings,
  }: Result): Map<string, string | null> => {
    const flags = readFlags(autoscalerFlags);
    return new Map([
      ...flags.names.map((name): [string, string] => [`--${name}`, flags.all(name).join(" ")]),
      ["seed", String(seed)],
      ["speed", String(speed)],
      ...Object.entries(versions),
      ...Object.entries((first.settings && second.settings && settings) ?? {}),
    ]);
  };
  const [a, b] = [flatten(first), flatten(second)];
  return [...new Set([...a.keys(), ...b.keys()])]
    .map((setting) => ({ setting, a: a.get(setting) ?? null, b: b.get(setting) ?? null }))
    .filter((row) => row.a !== row.b);
}

export function differencesTable(first: Result, second: Result): Table {
  const rows = differences(first, second).map(({ figure, a, b, difference }) => {
    const sign = (difference ?? 0) > 0 ? "+" : "";
    const relative = a && difference ? ` (${sign}${Math.round((difference / a) * 100)}%)` : "";
    const isDoubted = [first, second].some(({ fidelity }) => fidelity.figures.includes(figure));
    return [
      figureTable[figure].label,
      formatFigure(figure, a),
      formatFigure(figure, b),
      sign + formatFigure(figure, difference) + relative,
      isDoubted ? "untrusted" : "",
    ];
  });
  return { header: ["Figure", "A", "B", "B - A", ""], rows };
}

export function settingsTable(first: Result, second: Result): Table {
  return {
    header: ["Setting", "A", "B"],
    rows: settingDifferences(first, second).map(({ setting, a, b }) => [
      setting,
      a ?? "(not set)",
      b ?? "(not set)",
    ]),
  };
}

export const singleRuns =
  "These are two single runs, so a difference may be luck. `sweep` repeats them and gives an interval.";

/** A figure that either run lacks, or a run that failed, meets nothing. */
export function judgePair(first: Result, second: Result, threshold: RelativeThreshold): Verdict {
  const { scope, figure, isShare } = threshold;
  const [a, b] = [first, second].map((result) => figuresAt(result, scope)?.[figure]);
  const about = {
    title: `${pathOf(scope, figure)} is ${describeRelative(threshold)}`,
    trusted: ![first, second].some(({ fidelity }) => fidelity.figures.includes(figure)),
  };
  if (first.outcome === "failed" || second.outcome === "failed")
    return { ...about, met: false, detail: `${first.outcome === "failed" ? "A" : "B"} failed` };
  if (typeof a !== "number" || typeof b !== "number")
    return { ...about, met: false, detail: `${typeof a === "number" ? "B" : "A"} did not measure it` };
  const detail = isShare && a !== 0 ? formatShare((b - a) / Math.abs(a)) : formatChange(figure, b - a);
  return { ...about, met: !isPast(threshold, a, b - a), detail };
}

export function comparisonHtml(a: Result, b: Result): string {
  const body = [
    paragraph(`${singleRuns} B's lines are dashed.`),
    tableHtml("Flags and settings that differ", settingsTable(a, b), ' id="settings"') ||
      paragraph("No flag or setting differs."),
    `<main><section id="charts"></section><section>${tableHtml("Differences", differencesTable(a, b))}</section></main>`,
    tableHtml("Set-up", setupTable(["", "A", "B"], [a, b])),
  ];
  return page(
    `${a.name} (A) and ${b.name} (B)`,
    body.join("\n"),
    chartsOf([
      ["A: ", a],
      ["B: ", b],
    ]),
  );
}
