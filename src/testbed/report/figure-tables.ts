import { plural } from "../../base/wording.js";
import type { Place } from "../judge/figures/definition.js";
import { isSeen } from "../judge/figures/figure.js";
import type { Figure } from "../judge/figures/figure.js";
import { figureNames, figuresShownIn, figureTable } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { remarksOn } from "../judge/figures/format.js";
import type { Part } from "../judge/figures/scope.js";
import type { Result } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";
import { loopPartsTable, loopTitle, slowestLoopsTable } from "./loop-tables.js";
import { figureCell, sortedBy } from "./table.js";
import type { Cell, Table } from "./table.js";

/** Returns a table of the figures that were seen, and two folded tables: of the loop, and of the figures that were not seen. With `loopTables`, that of the loop is open, and they follow it. */
export function figureTables(
  header: string[],
  figuresOf: (name: FigureName) => Figure[],
  cellsOf: (name: FigureName) => Cell[],
  loopTables?: Table[],
): Table[] {
  const isAbout = (name: FigureName, topic: string): boolean => figureTable[name].topic === topic;
  const names = figureNames.toSorted((a, b) => Number(isAbout(b, "nodes")) - Number(isAbout(a, "nodes")));
  const seen = names.filter((name) => figuresOf(name).some(isSeen));
  const unseen = figuresShownIn("unseen-list").filter((name) => !seen.includes(name));
  const table = (title: string, own: FigureName[]): Table => ({
    title,
    header: ["Figure", ...header],
    rows: own.map((name) => [figureTable[name].label, ...cellsOf(name)]),
  });
  return [
    {
      ...table(
        "Figures",
        seen.filter((name) => !isAbout(name, "loop")),
      ),
      id: "figures",
    },
    {
      ...table(
        loopTitle,
        seen.filter((name) => isAbout(name, "loop")),
      ),
      id: "loop",
      isFolded: !loopTables,
    },
    ...(loopTables ?? []),
    { ...table(`${plural(unseen.length, "figure")} not measured`, unseen), isFolded: true },
  ];
}

export function runFigureTables(result: Result): Table[] {
  const figureAt = figuresIn(result);
  return figureTables(
    ["Value", "Remarks"],
    (name) => [figureAt(name)],
    (name) => [figureCell(name, figureAt(name)), remarksOn(figureAt(name)).join("; ")],
    result.measuresLoops ? [loopPartsTable(result), slowestLoopsTable(result)] : undefined,
  );
}

interface Layout {
  noun: string;
  place: Place;
  /** The rows come by this figure, highest first, or else in the order of the run. */
  order?: FigureName;
  /** The title under which a row is folded away if nothing in it is better or worse than 0. */
  quiet?: string;
}

const layouts: Record<"phases" | Part, Layout> = {
  groups: { noun: "Group", place: "group-column", order: "cost", quiet: "with no node seen" },
  zones: { noun: "Zone", place: "group-column", order: "cost", quiet: "with no node seen" },
  workloads: {
    noun: "Workload",
    place: "workload-column",
    order: "unavailablePodSeconds",
    quiet: "with no wait seen",
  },
  phases: { noun: "Phase", place: "phase-column" },
};

/** Returns a table with a row for each phase, workload, group or zone. A column that has only zeros and holes is left out. */
export function partTables(result: Result, part: "phases" | Part): Table[] {
  const figureAt = figuresIn(result);
  const { noun, place, order, quiet: quietTitle } = layouts[part];
  const wanted = figuresShownIn(place);
  const telling = wanted.filter((name) => figureTable[name].better !== "neither");
  const names = part === "phases" ? result.phases.map(({ name }) => name) : Object.keys(result[part]);
  const figureOf = (name: string, column: FigureName): Figure => figureAt(column, `${part}.${name}`);
  function tells(name: string, column: FigureName): boolean {
    const figure = figureOf(name, column);
    return isSeen(figure) && (figure.value !== 0 || figure.kind === "at-least");
  }
  const starts = new Map(result.phases.map(({ name, start }) => [name, start]));
  const nameCell = (name: string): Cell =>
    part === "groups"
      ? { text: name, shows: { group: name } }
      : part === "phases"
        ? { text: name, shows: { at: starts.get(name) } }
        : name;

  function table(title: string, own: string[]): Table {
    const columns = wanted.filter((column) => own.some((name) => tells(name, column)));
    const hasDoubts = own.some((name) => columns.some((column) => figureOf(name, column).doubts.length > 0));
    const plain = {
      title,
      header: [noun, ...columns.map((name) => figureTable[name].label)],
      rows: own.map((name) => [
        nameCell(name),
        ...columns.map((column) => figureCell(column, figureOf(name, column), "*")),
      ]),
      footnote: [
        hasDoubts && "* May be wrong; result.json says why, under doubts.",
        part === "zones" && "Nodes without a zone are in no row.",
      ]
        .filter(Boolean)
        .join("\n"),
    };
    const key = order && [order, ...telling].find((name) => columns.includes(name));
    return key ? sortedBy(columns.indexOf(key) + 1, plain) : plain;
  }
  const isLoud = (name: string): boolean => !quietTitle || telling.some((column) => tells(name, column));
  const quiet = names.filter((name) => !isLoud(name));
  return [
    { ...table(`${noun}s`, names.filter(isLoud)), id: part },
    {
      ...table(`${plural(quiet.length, noun.toLowerCase())} ${quietTitle} in the measured time`, quiet),
      isFolded: true,
    },
  ];
}
