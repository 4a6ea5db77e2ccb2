import type { CounterName, Source } from "../../record/events.js";
import { unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import { modelError, modelGap, mostNodes, nodeSeconds } from "./model-error.js";
import { recoveryPart, recoveryTime } from "./recovery.js";
import type { RecoveryPart } from "./recovery.js";
import { scaleTime } from "./scale-times.js";
import type { Part } from "./scope.js";
import { unservedIn } from "./unserved.js";
import type { View, Wait } from "./view.js";
import { meanWait, noPods, percentileWait } from "./waits.js";

export type Unit = "seconds" | "count" | "share" | "amount" | "money";

interface Definition {
  label: string;
  unit: Unit;
  /** What the run must have had in sight. */
  needs: Source[];
  /** Besides the whole run and its phases. */
  parts: Part[];
  compute(view: View): number | Figure;
}

const ratio = (part: number, whole: number, reason: string): number | Figure =>
  whole > 0 ? part / whole : unseen(reason);
const hadPods = ({ tally, ...span }: View): boolean =>
  tally.bound.peak(span) > 0 || tally.pending.peak(span) > 0;

function ifPodsRan({ history: { run, cluster }, tally, ...span }: View, value: number): number | Figure {
  const everRan =
    run.versions.kwok ||
    cluster.total.running.peak({ from: 0, to: Infinity }) > 0 ||
    tally.bound.peak(span) === 0;
  return everRan ? value : unseen("pods were bound but none ran, as happens without kwok");
}

const kind =
  (needs: Source[], parts: Part[]) =>
  (label: string, unit: Unit, compute: Definition["compute"]): Definition => ({
    label,
    unit,
    needs,
    parts,
    compute,
  });
// Where a pod runs, and whether it still does, depends on its node.
const ofPods = kind(["pods", "nodes"], ["workloads", "groups", "zones"]);
const ofDemand = kind(["pods", "nodes", "workloads"], ["workloads"]);
// What is new, what is a replacement, and where a wave begins, depends on what the workloads want.
const ofChange = kind(["pods", "nodes", "workloads"], ["workloads", "groups", "zones"]);
const ofWaves = kind(["nodes", "pods", "workloads"], ["groups"]);
const ofNodes = kind(["nodes"], ["groups", "zones"]);
const ofUse = kind(["nodes", "pods"], ["groups", "zones"]);

const sawPods = (view: View): boolean =>
  hadPods(view) || view.tally.usedCpu.peak(view) > 0 || view.pods.length > 0;
const noWaits = (view: View): Figure =>
  sawPods(view) ? unseen("no pod needed a node in that time") : noPods;
const wait = (label: string, percent: number): Definition =>
  ofPods(`Pod wait, ${label}`, "seconds", (view) => percentileWait(view.waits, percent, noWaits(view)));
const noNewPods = unseen("no new pod came in that time");
const ofNew = ({ waits }: View): Wait[] => waits.filter(({ isReplacement }) => !isReplacement);
const ofReplacements = ({ waits }: View): Wait[] => waits.filter(({ isReplacement }) => isReplacement);
const up = (percent: number): Definition =>
  ofWaves(`Scale-up time, ${percent}%`, "seconds", (view) => scaleTime(view, "up", percent));
const down = (percent: number): Definition =>
  ofWaves(`Scale-down time, ${percent}%`, "seconds", (view) => scaleTime(view, "down", percent));
const ofRecovery = (label: string, part: RecoveryPart): Definition =>
  ofChange(`Recovery, ${label}`, "seconds", ({ outages }) => recoveryPart(outages, part));
const growth = (view: View, counter: CounterName): number =>
  view.history.metrics.counters[counter].growth(view);
const perLoop = (counter: CounterName) => (view: View) =>
  ratio(growth(view, counter), growth(view, "loops"), "no loop ended");

/** Every figure of a run. The keys are those of result.json and of thresholds. */
export const figureTable = {
  peakPods: kind(["pods", "nodes"], ["workloads"])("Peak pods on nodes", "count", (view) =>
    hadPods(view) ? view.tally.bound.peak(view) : noPods,
  ),
  pods: ofPods("Pods that needed a node", "count", ({ pods }) => pods.length),
  podsNeverBound: ofDemand("Pods never bound", "count", (view) => {
    const { pods, tally, to, history } = view;
    // What is still to be created when a phase ends is the next one's.
    const uncreated = to === history.now ? tally.uncreated.at(to) : 0;
    return pods.length + uncreated > 0 || hadPods(view)
      ? pods.filter(({ boundAt }) => boundAt === undefined).length + uncreated
      : noPods;
  }),
  podWaitMean: ofPods("Pod wait, mean", "seconds", (view) => meanWait(view.waits, undefined, noWaits(view))),
  podWaitP50: wait("p50", 50),
  podWaitP90: wait("p90", 90),
  podWaitP99: wait("p99", 99),
  podWaitMax: wait("max", 100),
  waitPerNewPod: ofDemand("Wait per new pod", "seconds", (view) =>
    meanWait(view.waits, ofNew(view).length, noNewPods),
  ),
  newPodWaitMean: ofChange("New pods' wait, mean", "seconds", (view) =>
    meanWait(ofNew(view), undefined, noNewPods),
  ),
  newPodWaitP90: ofChange("New pods' wait, p90", "seconds", (view) =>
    percentileWait(ofNew(view), 90, noNewPods),
  ),
  replacements: ofChange("Replacement pods", "count", (view) =>
    sawPods(view) ? ofReplacements(view).length : noPods,
  ),
  replacementWaitMean: ofChange("Replacements' wait, mean", "seconds", (view) =>
    meanWait(ofReplacements(view), undefined, unseen("no pod was replaced")),
  ),
  unavailablePodSeconds: ofDemand("Pod-seconds unavailable", "amount", (view) =>
    hadPods(view) ? ifPodsRan(view, view.tally.unavailable.area(view)) : noPods,
  ),
  unservedCpuSeconds: kind(["pods", "nodes"], ["workloads"])("CPU-seconds unserved", "amount", (view) => {
    const traffic = [...view.tally.traffic.values()].filter(({ demand }) => demand.beganAt < view.to);
    return traffic.length > 0
      ? ifPodsRan(view, unservedIn(traffic, view))
      : unseen("no traffic step gave a CPU use");
  }),
  recoveryTime: ofChange("Recovery time", "seconds", ({ outages }) => recoveryTime(outages)),
  recoveryNoticing: ofRecovery("noticing the loss", "noticing"),
  recoveryDeciding: ofRecovery("deciding", "deciding"),
  recoveryBooting: ofRecovery("booting", "booting"),
  recoveryScheduling: ofRecovery("scheduling", "scheduling"),
  recoveryStarting: ofRecovery("starting", "starting"),
  evictions: ofPods("Evictions", "count", (view) =>
    sawPods(view) ? view.tally.evictions.growth(view) : noPods,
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
  cost: ofNodes("Cost", "money", (view) => view.tally.price.area(view) / 3600),
  costPerHour: ofNodes("Cost per hour", "money", (view) =>
    ratio(view.tally.price.area(view), view.to - view.from, "no time was measured"),
  ),
  nodeHoursError: kind(["nodes"], ["groups"])("Node-hours, above the cluster's", "share", (view) =>
    modelError(view, nodeSeconds),
  ),
  nodeHoursGap: kind(["nodes"], ["groups"])("Gaps to the cluster, both ways", "share", modelGap),
  peakNodesError: kind(["nodes"], ["groups"])("Peak nodes, above the cluster's", "share", (view) =>
    modelError(view, mostNodes),
  ),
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
} satisfies Record<string, Definition>;

export type FigureName = keyof typeof figureTable;
export const figureNames = Object.keys(figureTable) as FigureName[];

/** The figures that grow with time, or are averages over it. The others are about single pods and waves. */
export const overTime: FigureName[] = [
  "cost",
  "costPerHour",
  "nodeHours",
  "nodeHoursError",
  "nodeHoursGap",
  "cpuUtilisation",
  "memoryUtilisation",
  "unavailablePodSeconds",
  "unservedCpuSeconds",
  "failedLaunches",
  "interruptions",
  "loops",
  "providerCalls",
  "duration",
];

export const recoveryFigures = figureNames.filter((name) => name.startsWith("recovery"));

/** How far the run is from what a real cluster did. */
export const modelErrors: FigureName[] = ["nodeHoursError", "nodeHoursGap", "peakNodesError"];

/** Most runs have nothing to say of these, so a table leaves them out when they are unseen. */
export const occasional: FigureName[] = ["unservedCpuSeconds", ...recoveryFigures, ...modelErrors];

/** Replacements that bind at once bring these down. */
export const flatteredByChurn: FigureName[] = ["podWaitMean", "podWaitP50", "podWaitP90", "podWaitP99"];

/** The figures of one scope. */
export type FigureSet = Partial<Record<FigureName, Figure>>;

export const notReached = "the run did not get that far";

export const figureIn = (figures: FigureSet | undefined, name: FigureName): Figure =>
  figures?.[name] ?? unseen(notReached);

/** Their bare numbers, as result.json has them: null where one could not be measured, or had not finished. */
export type Figures = Record<FigureName, number | null>;

export function figuresOf(part: Part | undefined): FigureName[] {
  return figureNames.filter((name) => !part || figureTable[name].parts.includes(part));
}
