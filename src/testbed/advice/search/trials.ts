import { sumOf } from "../../../base/sum.js";
import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import type { Delay } from "../../../cloud/config/simulation.js";
import { secondsOf } from "../../input/scenario/steps/parallel.js";
import { fixedSecondsOf } from "../../sweep/span.js";
import { allSteps } from "../../input/scenario/step.js";
import type { Evidence } from "../evidence/evidence.js";
import { nodesIn, podsOn } from "../evidence/packing.js";
import { meanOver } from "../evidence/samples.js";
import type { SampledNode } from "../evidence/samples.js";

/** One scenario in which changes are tried. */
export interface Trial {
  name: "search" | "load" | "stress";
  /** The user's scenario, as this trial has it. */
  document: Fields;
  /** For a scenario with waits, the time to which every run is held. */
  spanSeconds?: number;
  /** How long a run takes, as a share of one of the whole load. */
  weight: number;
}

export interface Trials extends Record<Trial["name"], Trial> {
  /** The last so many seconds of the load are in no run of the search. */
  unseenSeconds: number;
  /** The group that runs out of stock. */
  stockOutGroup: string;
  /** The longest that the autoscaler should take to bring a pod a new node, in each phase of the stress. */
  nodeSeconds: Record<(typeof stressPhases)[number], number>;
}

export const surge = { by: "50%", for: "12m" };
export const stressPhases = ["stock-out", "surge"] as const;
export const phaseOf = (name: (typeof stressPhases)[number]): string => `advice: ${name}`;

/** A shorter load has no third that could show anything. */
const leastSplitSeconds = 15 * 60;
/** Pods that wait as an excerpt ends get this long to find a node. */
const tailSeconds = 300;
/** It ends before the autoscaler's first backoff does, so that every run tries the group again at the same time. */
export const stockOutSeconds = 240;
/** A lab's start takes as long as about this much simulated time. */
const startSeconds = 600;

const longestOf = (delay: Delay = 0): number =>
  (typeof delay === "number" ? delay : "max" in delay ? delay.max : delay.p99) / 1000;

/** Leaves out what an excerpt cannot be held to: the real cluster's nodes, and steps that it may not reach. */
function forExcerpt(document: Fields, { scenario }: Evidence): Fields {
  const { observed: _, thresholds, ...rest } = document;
  const appliesLate = allSteps(scenario.steps.filter(({ isSetup }) => !isSetup)).some(
    ({ workloads }) => workloads,
  );
  const isKept = ([path]: [string, unknown]): boolean =>
    !/^phases\.|(Error|Gap)$/.test(path) && !(appliesLate && path.startsWith("workloads."));
  return {
    ...rest,
    thresholds: Object.fromEntries(Object.entries(isFields(thresholds) ? thresholds : {}).filter(isKept)),
  };
}

/** Returns the steps that lead up to the baseline's highest load, and the time by the clock at which they reach it. */
function untilPeak(
  { scenario, result, samples, span }: Evidence,
  steps: unknown[],
): { steps: unknown[]; to: number; at: number } {
  const loads = samples.map(({ nodes }) => sumOf(podsOn(nodes), ({ shape }) => shape.requests.cpu ?? 0));
  const at = samples[loads.findIndex((load) => load >= 0.99 * Math.max(...loads))]?.at ?? span.from;
  const index = result.steps.findLastIndex((step) => step.at <= at);
  const { source = "", seconds = 0 } = scenario.steps[index] ?? {};
  const before = secondsOf(scenario.steps.slice(0, index).filter(({ isSetup }) => !isSetup));
  const [, written = steps.length] = /: steps\[(\d+)\]/.exec(source.slice(scenario.file.length)) ?? [];
  const to = before + Math.min(seconds, at - (result.steps[index]?.at ?? at));
  return { steps: steps.slice(0, Number(written) + 1), to: Math.ceil(to), at };
}

/** The stock-out comes first, so that nodes which a slow scale-down has left from the surge cannot hide it. */
function stressSteps(group: string, capacity: number | undefined): Fields[] {
  const stock = (count: number | null): Fields => ({
    simulation: { groups: { [group]: { capacity: count } } },
  });
  return [
    stock(0),
    {
      name: phaseOf("stock-out"),
      parallel: [{ surge }, [{ sleep: `${stockOutSeconds}s` }, stock(capacity ?? null)]],
    },
    { sleep: "15m" },
    { name: phaseOf("surge"), surge },
  ];
}

/** Makes the three scenarios from the user's `document`, by what its baseline showed. */
export function trialsOf(document: Fields, evidence: Evidence): Trials {
  const { scenario, config, samples, span } = evidence;
  const measured = span.to - span.from;
  const fixed = fixedSecondsOf(scenario);
  const weightUpTo = (at: number): number => (startSeconds + at) / (startSeconds + span.to);
  const own = scenario.steps.filter(({ isSetup }) => !isSetup);
  const hasWaits = allSteps(own).some(({ type }) => type === "wait");
  const spanOf = (seconds: number): number | undefined => (hasWaits ? Math.ceil(1.1 * seconds) : undefined);
  const load: Trial = { name: "load", document, spanSeconds: spanOf(measured), weight: 1 };

  const unseenSeconds = fixed < leastSplitSeconds ? 0 : Math.floor(fixed / 3);
  const excerpt = {
    to: `${Math.round(secondsOf(own) - unseenSeconds)}s`,
    after: [{ sleep: `${tailSeconds}s` }],
  };
  const search: Trial =
    unseenSeconds === 0
      ? { ...load, name: "search" }
      : {
          name: "search",
          document: { ...forExcerpt(document, evidence), excerpt },
          spanSeconds: spanOf(measured - unseenSeconds + tailSeconds),
          weight: weightUpTo(span.to - unseenSeconds + tailSeconds),
        };

  const requestedOn = ({ pricePerHour, pods, room }: SampledNode): number =>
    (pricePerHour * sumOf(pods, ({ pod }) => pod.shape.requests.cpu ?? 0)) / (room.cpu ?? Infinity);
  const [busiest] = config.groups
    .map((group) => ({
      group,
      load:
        group.min < group.max ? meanOver(samples, (each) => sumOf(nodesIn(each, group.id), requestedOn)) : -1,
    }))
    .sort((a, b) => b.load - a.load);
  const { id = "", behaviour } = busiest?.group ?? {};
  const peak = untilPeak(evidence, document.steps as unknown[]);
  const stress: Trial = {
    name: "stress",
    document: {
      ...forExcerpt(document, evidence),
      steps: peak.steps,
      excerpt: { to: `${peak.to}s`, after: stressSteps(id, behaviour?.capacity) },
    },
    weight: weightUpTo(peak.at + 40 * 60),
  };
  const bootSeconds = Math.max(
    ...config.groups.map(
      ({ behaviour: { bootDelay, readyDelay, resourceDelay = {} } }) =>
        longestOf(bootDelay) +
        longestOf(readyDelay) +
        Math.max(0, ...Object.values(resourceDelay).map(longestOf)),
    ),
  );
  // A few scans, and an HPA's delay, come on top.
  const inSurge = bootSeconds + 60;
  const backoff = evidence.history.tuning.flags.seconds("initial-node-group-backoff-duration");
  const nodeSeconds = { surge: inSurge, "stock-out": inSurge + Math.max(stockOutSeconds, backoff || 300) };
  return { search, load, stress, unseenSeconds, stockOutGroup: id, nodeSeconds };
}
