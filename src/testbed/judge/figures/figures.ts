import type { Source } from "../../record/events.js";
import { Unseen } from "./view.js";
import type { View } from "./view.js";
import { slowestWave } from "./waves.js";

export type Unit = "seconds" | "count" | "share" | "amount";
export type Part = "workloads" | "groups";

export interface Figure {
  label: string;
  unit: Unit;
  /** What the run must have had in sight. */
  needs: Source[];
  /** Besides the whole run and its phases. */
  parts: Part[];
  compute(view: View): number | Unseen;
}

const noPods = new Unseen("no pod was seen");
const ratio = (part: number, whole: number, reason: string): number | Unseen =>
  whole > 0 ? part / whole : new Unseen(reason);
const hadPods = ({ tally, ...span }: View): boolean =>
  tally.bound.peak(span) > 0 || tally.pending.peak(span) > 0;

const kind =
  (needs: Source[], parts: Part[]) =>
  (label: string, unit: Unit, compute: Figure["compute"]): Figure => ({ label, unit, needs, parts, compute });
const ofPods = kind(["pods"], ["workloads", "groups"]);
const ofDemand = kind(["pods", "nodes"], ["workloads"]);
const ofNodes = kind(["nodes"], ["groups"]);
const ofUse = kind(["nodes", "pods"], ["groups"]);

/** By nearest rank, so it is always a value that occurred. */
const wait = (label: string, percent: number): Figure =>
  ofPods(
    `Pod wait, ${label}`,
    "seconds",
    ({ waits }) => waits[Math.ceil((waits.length * percent) / 100) - 1] ?? noPods,
  );
const up = (percent: number): Figure =>
  ofNodes(`Up to ${percent}% of nodes`, "seconds", (view) => slowestWave(view, "up", percent));
const down = (percent: number): Figure =>
  ofNodes(`Down by ${percent}% of nodes`, "seconds", (view) => slowestWave(view, "down", percent));
const growth = (view: View, counter: string): number => view.history.counter(counter).growth(view);
const perLoop = (counter: string) => (view: View) =>
  ratio(growth(view, counter), growth(view, "loops"), "no loop ended");

/** Every figure of a run. The keys are those of result.json and of thresholds. */
export const figureTable = {
  pods: ofPods("Pods", "count", ({ pods }) => pods.length),
  podsNeverBound: ofDemand("Pods never bound", "count", ({ pods, tally, to, history }) => {
    // What is still to be created when a phase ends is the next one's.
    const uncreated = to === history.now ? tally.uncreated.at(to) : 0;
    return pods.length + uncreated > 0
      ? pods.filter(({ boundAt }) => boundAt === undefined).length + uncreated
      : noPods;
  }),
  podWaitMean: ofPods("Pod wait, mean", "seconds", ({ waits }) =>
    ratio(
      waits.reduce((sum, each) => sum + each, 0),
      waits.length,
      noPods.reason,
    ),
  ),
  podWaitP50: wait("p50", 50),
  podWaitP90: wait("p90", 90),
  podWaitP99: wait("p99", 99),
  podWaitMax: wait("max", 100),
  unavailablePodSeconds: ofDemand("Pod-seconds unavailable", "amount", (view) => {
    const { run, census } = view.history;
    if (!hadPods(view)) return noPods;
    const everRan =
      run.versions.kwok ||
      census.total.running.peak({ from: 0, to: Infinity }) > 0 ||
      view.tally.bound.peak(view) === 0;
    return everRan
      ? view.tally.unavailable.area(view)
      : new Unseen("pods were bound but none ran, as happens without kwok");
  }),
  evictions: ofPods("Evictions", "count", (view) =>
    hadPods(view) || view.tally.usedCpu.peak(view) > 0 || view.pods.length > 0
      ? view.tally.evictions.growth(view)
      : noPods,
  ),
  scaleUp50: up(50),
  scaleUp90: up(90),
  scaleUp100: up(100),
  scaleDown50: down(50),
  scaleDown90: down(90),
  scaleDown100: down(100),
  peakNodes: ofNodes("Peak nodes", "count", (view) => view.tally.nodes.peak(view)),
  cpuUtilisation: ofUse("CPU utilisation", "share", (view) =>
    ratio(view.tally.usedCpu.area(view), view.tally.cpu.area(view), "there was no node"),
  ),
  memoryUtilisation: ofUse("Memory utilisation", "share", (view) =>
    ratio(view.tally.usedMemory.area(view), view.tally.memory.area(view), "there was no node"),
  ),
  nodeHours: ofNodes("Node-hours", "amount", (view) => view.tally.nodes.area(view) / 3600),
  cost: ofNodes("Cost", "amount", (view) => view.tally.price.area(view) / 3600),
  failedLaunches: kind(["provider"], ["groups"])("Failed launches", "count", (view) =>
    view.tally.failedLaunches.growth(view),
  ),
  interruptions: ofNodes("Interruptions", "count", (view) => view.tally.interruptions.growth(view)),
  loops: kind(["autoscaler"], [])("Autoscaler loops", "count", (view) => growth(view, "loops")),
  loopMean: kind(["autoscaler"], [])("Loop time, mean", "seconds", perLoop("loopSeconds")),
  loopProviderMean: kind(["autoscaler", "provider"], [])(
    "Loop time in the provider",
    "seconds",
    perLoop("providerSeconds"),
  ),
  providerCalls: kind(["provider"], [])("Calls to the provider", "count", (view) =>
    growth(view, "providerCalls"),
  ),
  duration: kind([], [])("Duration", "seconds", ({ from, to }) => to - from),
} satisfies Record<string, Figure>;

export type FigureName = keyof typeof figureTable;
export const figureNames = Object.keys(figureTable) as FigureName[];

/** Null where a figure could not be measured, or the event never came. */
export type Figures = Record<FigureName, number | null>;

export function figuresOf(part: Part | undefined): FigureName[] {
  return figureNames.filter((name) => !part || figureTable[name].parts.includes(part));
}

/** Why the run cannot know what `source` would have told it about the view. */
function blindness({ history, from, to }: View, source: Source): string | undefined {
  const isSampled = source === "provider" || source === "autoscaler";
  const gap = history.gaps.find((each) => each.source === source && each.from <= to && each.to === Infinity);
  if (gap) return `the ${source}${isSampled ? "'s metrics" : ""} could not be read: ${gap.reason}`;
  if (!isSampled) return undefined;
  const first = history.firstSampleAt[source];
  if (first === undefined)
    return source === "autoscaler" && !history.run.hasAutoscaler
      ? "no autoscaler ran"
      : `the ${source}'s metrics were not read`;
  return first > from ? `the ${source}'s metrics were first read at ${Math.round(first)} s` : undefined;
}

export function measure(view: View, name: FigureName): number | Unseen {
  const figure: Figure = figureTable[name];
  const reason = figure.needs.map((source) => blindness(view, source)).find(Boolean);
  return reason ? new Unseen(reason) : figure.compute(view);
}

export function formatFigure(name: FigureName, value: number | null | undefined): string {
  if (value === null || value === undefined) return "-";
  const short = Math.abs(value) >= 1000 ? String(Math.round(value)) : String(Number(value.toPrecision(3)));
  return { seconds: `${short} s`, count: short, share: `${(value * 100).toFixed(1)}%`, amount: short }[
    figureTable[name].unit
  ];
}
