import { sumOf } from "../../../base/sum.js";
import { allOf, formatPercent, formatTime } from "../../../base/wording.js";
import { schedulerKind, scoringBy } from "../../input/scenario/scheduler.js";
import { costOver } from "../../judge/result/result-schema.js";
import type { Evidence } from "../evidence/evidence.js";
import { asToday, nodesIn, slackOf } from "../evidence/packing.js";
import type { RequestsOf } from "../evidence/packing.js";
import { meanOver } from "../evidence/samples.js";
import { ofFlags } from "./proposal.js";
import type { Proposal } from "./proposal.js";

const thresholdFlag = "scale-down-utilization-threshold";
const thresholds = [0.5, 0.7, 0.85];

const timerFlags = [
  "scale-down-unneeded-time",
  "scale-down-delay-after-add",
  "scale-down-delay-after-delete",
];
const timerMinutes = [10, 5, 2, 1];

/** Returns the mean price of the nodes that perfect packing would spare, in the groups that can shrink. */
const slackIn = ({ samples, config }: Evidence, requestsOf: RequestsOf): number =>
  meanOver(samples, (sample) =>
    sumOf(config.groups, ({ id, min, max }) => (min < max ? slackOf(nodesIn(sample, id), requestsOf) : 0)),
  );

function describeSlack(slack: number, evidence: Evidence): string {
  const cuts = slack > slackIn(evidence, asToday) ? ", and with the smaller requests" : "";
  return `Packed perfectly${cuts}, the pods would spare nodes worth ${formatPercent(slack / evidence.costPerHour)} of the bill.`;
}

export function thresholdProposals(evidence: Evidence, requestsOf: RequestsOf): Proposal[] {
  const today = evidence.history.tuning.flags.number(thresholdFlag);
  const slack = slackIn(evidence, requestsOf);
  const slackText = describeSlack(slack, evidence);
  return thresholds
    .filter((value) => value > today + 0.04)
    .map((value) => ({
      id: `threshold-${value}`,
      kind: "threshold",
      slot: "threshold",
      title: `Raise ${thresholdFlag} from ${today} to ${value}`,
      evidence: slackText,
      worth: slack * (value - today),
      ...ofFlags({ [thresholdFlag]: String(value) }),
    }));
}

/** A node waits for the longest of these timers, so they are shortened together. */
export function timerProposals({ history, result, costPerHour }: Evidence): Proposal[] {
  const { flags } = history.tuning;
  const longest = Math.max(...timerFlags.map((name) => flags.seconds(name)));
  const unneeded = costOver(result, result.spending.find(({ use }) => use === "unneeded")?.cost ?? 0, 1);
  return timerMinutes
    .filter((minutes) => minutes * 60 < longest)
    .slice(0, 3)
    .map((minutes) => {
      const names = timerFlags.filter((name) => flags.seconds(name) > minutes * 60);
      return {
        id: `timers-${minutes}m`,
        kind: "timers",
        slot: "timers",
        title: `Shorten the scale-down timers to ${minutes} min`,
        evidence: `Nodes that were unneeded, and waited to be removed, took ${formatPercent(unneeded / costPerHour)} of the bill. Today ${allOf(names.map((name) => `${name} is ${formatTime(flags.seconds(name))}`))}.`,
        worth: unneeded * (1 - (minutes * 60) / longest),
        ...ofFlags(Object.fromEntries(names.map((name) => [name, `${minutes}m`]))),
      };
    });
}

/** Scoring moves only the pods that come, so a load without new pods has no use for it. */
export function scoringProposals(evidence: Evidence, requestsOf: RequestsOf): Proposal[] {
  const { scenario, result } = evidence;
  const isStock =
    !scenario.scheduler || JSON.stringify(scenario.scheduler) === JSON.stringify(scoringBy("LeastAllocated"));
  const { pods, peakPods } = result.figures;
  const slack = slackIn(evidence, requestsOf);
  if (!isStock || !pods || !peakPods) return [];
  return [
    {
      id: "most-allocated",
      kind: "scoring",
      slot: "scoring",
      title: "Let the scheduler fill nodes, with MostAllocated",
      evidence: describeSlack(slack, evidence),
      who: "Whoever runs the control plane",
      remark: "Not every managed control plane lets you change this.",
      worth: 0.2 * slack * Math.min(1, pods / peakPods),
      settings: { "scheduler.scoring": "MostAllocated" },
      handover: { scheduler: { ...schedulerKind, ...scoringBy("MostAllocated") } },
    },
  ];
}
