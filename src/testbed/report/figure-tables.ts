import { plural } from "../../base/wording.js";
import { isSeen } from "../judge/figures/figure.js";
import type { Figure } from "../judge/figures/figure.js";
import { figureNames, figureTable, occasional } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { remarksOn } from "../judge/figures/format.js";
import type { Part } from "../judge/figures/scope.js";
import type { Result } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";
import { figureCell, sortedBy } from "./table.js";
import type { Cell, Table } from "./table.js";

const ofLoops: FigureName[] = ["loops", "loopMean", "loopProviderMean", "providerCalls"];
const first: FigureName[] = [
  "cost",
  "costPerHour",
  "nodeHours",
  "peakNodes",
  "cpuUtilisation",
  "memoryUtilisation",
];

/** A row for each figure: those that were seen, with money first; and, folded, those of the loop and those that were not. */
export function figureTables(
  header: string[],
  figuresOf: (name: FigureName) => Figure[],
  cellsOf: (name: FigureName) => Cell[],
): Table[] {
  const names = [...new Set([...first, ...figureNames])];
  const seen = names.filter((name) => figuresOf(name).some(isSeen));
  const unseen = names.filter((name) => !seen.includes(name) && !occasional.includes(name));
  const table = (title: string, own: FigureName[]): Table => ({
    title,
    header: ["Figure", ...header],
    rows: own.map((name) => [figureTable[name].label, ...cellsOf(name)]),
  });
  return [
    {
      ...table(
        "Figures",
        seen.filter((name) => !ofLoops.includes(name)),
      ),
      id: "figures",
    },
    {
      ...table(
        "The autoscaler's loop and its gRPC calls",
        seen.filter((name) => ofLoops.includes(name)),
      ),
      isFolded: true,
    },
    { ...table(`${plural(unseen.length, "figure")} not measured`, unseen), isFolded: true },
  ];
}

export function runFigureTables(result: Result): Table[] {
  const figureAt = figuresIn(result);
  return figureTables(
    ["Value", "Remarks"],
    (name) => [figureAt(name)],
    (name) => [figureCell(name, figureAt(name)), remarksOn(figureAt(name)).join("; ")],
  );
}

interface Layout {
  noun: string;
  columns: FigureName[];
  /** The rows come by the first of these that any of them has. */
  order: FigureName[];
  /** A row in which these are all 0 or unseen is folded away, under `quiet`. */
  telling?: { figures: FigureName[]; quiet: string };
}

const ofPlaces: Omit<Layout, "noun"> = {
  columns: [
    "cost",
    "costPerHour",
    "nodeHours",
    "peakNodes",
    "nodeHoursError",
    "nodeHoursGap",
    "cpuUtilisation",
    "memoryUtilisation",
    "podWaitMean",
    "failedLaunches",
    "interruptions",
    "evictions",
  ],
  order: ["cost", "nodeHours"],
  telling: { figures: ["peakNodes", "failedLaunches", "nodeHoursGap"], quiet: "with no node seen" },
};
const ofPain: FigureName[] = [
  "podsNeverBound",
  "unservedCpuSeconds",
  "unavailablePodSeconds",
  "podWaitMax",
  "recoveryTime",
  "evictions",
];

const layouts: Record<"phases" | Part, Layout> = {
  groups: { noun: "Group", ...ofPlaces },
  zones: { noun: "Zone", ...ofPlaces },
  workloads: {
    noun: "Workload",
    columns: [
      "peakPods",
      "pods",
      "podsNeverBound",
      "unservedCpuSeconds",
      "unavailablePodSeconds",
      "waitPerNewPod",
      "podWaitMean",
      "podWaitMax",
      "recoveryTime",
      "evictions",
    ],
    order: ["unavailablePodSeconds", "podWaitMax", "unservedCpuSeconds", "evictions"],
    telling: { figures: ofPain, quiet: "with no wait seen" },
  },
  phases: {
    noun: "Phase",
    columns: [
      "duration",
      "cost",
      "peakNodes",
      "pods",
      "podWaitMean",
      "podWaitMax",
      "unservedCpuSeconds",
      "recoveryTime",
      "scaleUp100",
      "scaleDown100",
    ],
    order: [],
  },
};

/** A row for each part; a column that has only zeros and holes is left out. */
export function partTables(result: Result, part: "phases" | Part): Table[] {
  const [figureAt, { noun, columns: wanted, order, telling }] = [figuresIn(result), layouts[part]];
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
    const key = order.find((name) => columns.includes(name));
    return key ? sortedBy(columns.indexOf(key) + 1, plain) : plain;
  }
  const isLoud = (name: string): boolean => !telling || telling.figures.some((column) => tells(name, column));
  const quiet = names.filter((name) => !isLoud(name));
  return [
    { ...table(`${noun}s`, names.filter(isLoud)), id: part },
    {
      ...table(`${plural(quiet.length, noun.toLowerCase())} ${telling?.quiet} in the measured time`, quiet),
      isFolded: true,
    },
  ];
}
