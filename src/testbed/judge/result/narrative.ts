import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { allOf, formatMoney, formatPercent, formatTime, plural, someOf } from "../../../base/wording.js";
import { waitingPods } from "../explain/explain.js";
import { createFallbackFinder, nodesThatCame } from "../explain/fallback.js";
import { needlessReasons, needlessScaleUps } from "../explain/needless.js";
import type { FigureName } from "../figures/figures.js";
import { describeGuesses, formatFigure } from "../figures/format.js";
import { describeSetAside } from "../gate/service.js";
import type { Decision } from "../history/decisions.js";
import { History } from "../history/history.js";
import { monthOf } from "./month.js";
import { describeOutages } from "./outage-words.js";
import { describeRemovals } from "./removal-words.js";
import { guessedTypesOf } from "./result-schema.js";
import type { Result } from "./result-schema.js";
import { describeErrors, describeFailedLoops } from "./trouble-words.js";

function describeGrowth(ups: Decision[]): string {
  const totals = [...groupBy(ups, ({ group = "?" }) => group)]
    .map(([group, own]) => ({ group, count: sumOf(own, ({ count = 1 }) => count) }))
    .sort((a, b) => b.count - a.count);
  const countOf = (some: typeof totals): number => sumOf(some, ({ count }) => count);
  const [first, rest] = totals.length > 4 ? [totals.slice(0, 3), totals.slice(3)] : [totals, []];
  const parts = first.map(({ group, count }) => `${count} in ${group}`);
  if (rest.length > 0) parts.push(`${countOf(rest)} in ${rest.length} other groups`);
  return `The autoscaler asked for ${plural(countOf(totals), "node")} in ${plural(ups.length, "scale-up")}: ${allOf(parts)}.`;
}

const often = ({ length }: Decision[]): string => (length === 1 ? "once" : `${length} times`);

/** The first trouble of each group, and what the autoscaler did next. */
function troubles(decisions: Decision[], history: History): string[] {
  const findFallbacks = createFallbackFinder(history);
  const failures = decisions.filter(({ kind }) => kind === "failure");
  return [...new Set(failures.map(({ group }) => group))].slice(0, 3).flatMap((group) => {
    const first = failures.find((failure) => failure.group === group);
    if (!first) return [];
    // The autoscaler's status and Events reach us in no fixed order, so allow for a moment's difference.
    const later = decisions.filter(({ at }) => at >= first.at - 1);
    const backoff = later.find((each) => each.kind === "backoff" && each.group === group);
    const fallbacks = findFallbacks(first);
    const takers = nodesThatCame(history, fallbacks).map(
      ({ group: id, nodes }) => `${id} (${nodes > 0 ? plural(nodes, "node") : "no node came"})`,
    );
    const next = [
      backoff && "backed off from it",
      fallbacks[0] && `fell back to ${someOf(takers, 5)}, from ${formatTime(fallbacks[0].at)} on`,
    ].filter(Boolean);
    return `At ${formatTime(first.at)} a scale-up of ${group} failed (${first.reason})${next.length > 0 ? `; the autoscaler ${next.join(" and ")}` : ""}.`;
  });
}

function describeExtraNodes(history: History, from: number): string[] {
  const all = needlessReasons(needlessScaleUps(history).filter(({ scaleUp }) => scaleUp.at >= from));
  const told = all.slice(0, 3).map(({ at = 0, message }) => `From ${formatTime(at)} ${message}.`);
  const rest = all.length - told.length;
  return rest > 0
    ? [...told, `The explain command tells of ${plural(rest, "more such case")}, which cost less.`]
    : told;
}

function describeMonth(result: Result): string {
  const month = monthOf(result);
  if ("whyNone" in month) return `. No cost per month is given, as ${month.whyNone}`;
  const cost = `${month.amount} a month`;
  return month.isCycle ? `, or ${cost}` : `. At its final, settled size, the cluster would cost ${cost}`;
}

function describeRequests(share: number): string {
  if (share === 0) return "No pod with a CPU request ran on them.";
  return `On average, pods requested ${share < 0.001 ? "less than 0.1%" : formatPercent(share)} of the nodes' CPU.`;
}

function describeCost(result: Result): string | false {
  const { peakNodes, cost, costPerHour, duration, cpuUtilisation } = result.figures;
  if (peakNodes === null || cost === null) return false;
  const isGuessed = "cost" in result.guessed;
  const rate = costPerHour ? `: ${formatMoney(costPerHour, isGuessed)} an hour${describeMonth(result)}` : "";
  const use = cpuUtilisation === null ? "" : ` ${describeRequests(cpuUtilisation)}`;
  return peakNodes === 0 && cost === 0
    ? "There was no node."
    : `Up to ${plural(peakNodes, "node")} cost ${formatMoney(cost, isGuessed)} in ${formatTime(duration ?? 0)}${rate}.${use}`;
}

function describeWaits({
  figures: { pods, podWaitMean, podWaitMax },
  lowerBounds,
  setAside,
}: Result): string | false {
  const count = (pods ?? 0) - sumOf(setAside, (each) => each.pods);
  if (count <= 0 || podWaitMean === null) return false;
  const isOpen = "podWaitMean" in lowerBounds;
  const mean = `${isOpen ? "at least " : ""}${formatTime(podWaitMean)}`;
  return count === 1
    ? `1 pod waited ${mean} for a node.`
    : `${count} pods waited ${mean} on average for a node, and ${isOpen ? "one at least" : "at most"} ${formatTime(podWaitMax ?? 0)}.`;
}

function describeStuck({ stuck }: Result): string | false {
  const nodes = stuck.flatMap((each) => each.nodes).length;
  const freeable = sumOf(stuck, (each) => each.freeable ?? 0);
  const cost = formatMoney(
    sumOf(stuck, ({ costPerMonth }) => costPerMonth),
    stuck.some(({ isGuessed }) => isGuessed),
  );
  return (
    nodes > 0 &&
    `At the end, ${plural(nodes, "underused node")} ${nodes === 1 ? "was" : "were"} stuck. ${freeable > 0 ? `With every blocker mended, up to ${freeable} could go, which would save up to ${cost} a month` : "We found none that could go, even with its blockers mended"}.`
  );
}

function describeDaemons(history: History): string | false {
  const pods = waitingPods(history).filter(({ isDaemon, workload }) => isDaemon && workload !== undefined);
  const names = someOf([...new Set(pods.map(({ workload = "" }) => workload))]);
  return (
    pods.length > 0 &&
    `At the end, ${plural(pods.length, "pod")} of the DaemonSet ${names} could not be scheduled; the autoscaler adds no node for those.`
  );
}

/** A few plain sentences on what happened, all about the time that the figures cover. */
export function narrate(result: Result, history: History): string[] {
  const { run, measuredFrom = Infinity } = history;
  const { failedJobs } = history.cluster;
  const { figures, lowerBounds } = result;
  const shown = (name: FigureName): string => formatFigure(name, figures[name]);
  const from = run.measureFrom === undefined && !run.hasWarmUp ? -Infinity : measuredFrom;
  const decisions = result.decisions.filter(({ at }) => at >= from);
  const of = (kind: Decision["kind"]): Decision[] => decisions.filter((each) => each.kind === kind);
  const ups = of("scale-up");
  const rescales = of("rescale");
  // This may still hold from the warm-up.
  const halt = result.decisions.find(({ kind }) => kind === "halt");
  const [cause] =
    result.waiting.length === 1 && result.waiting[0]?.pods === figures.podsNeverBound ? result.waiting : [];
  const sentences = [
    measuredFrom > 0 &&
      measuredFrom < Infinity &&
      `This counts from ${run.measureFrom === undefined ? `the end of the ${run.hasWarmUp ? "warm-up" : "setup"}` : `the step "${run.measureFrom}"`}, at ${formatTime(measuredFrom)}.`,
    // These hold from the warm-up too, which left the cluster that is measured.
    describeFailedLoops(history),
    ...describeErrors(result),
    ...describeOutages(result.outages.filter(({ to }) => to > measuredFrom)),
    figures.unservedCpuSeconds !== null &&
      (figures.unservedCpuSeconds > 0
        ? `CPU use was above the requests of Ready pods by ${shown("unservedCpuSeconds")} CPU-seconds in all.`
        : "The requests of Ready pods covered all the CPU use."),
    Boolean(figures.unservedMemoryGiB) &&
      `Workloads' fullest pods used ${shown("unservedMemoryGiB")} GiB more memory than they request, in all.`,
    rescales.length > 0 && `HPAs changed a workload's size ${often(rescales)}.`,
    figures.pods === 0 &&
      figures.peakPods &&
      `No pod had to wait for a node in that time; the nodes had up to ${plural(figures.peakPods, "pod")}.`,
    describeWaits(result),
    figures.replacements &&
      figures.waitPerNewPod !== null &&
      `${figures.replacements} of them replaced ${figures.replacements > 1 ? "pods that were" : "a pod that was"} evicted or lost. The "wait per new pod" adds up the waits of all pods and divides by the number of the others: it is ${lowerBounds.waitPerNewPod ? "at least " : ""}${formatTime(figures.waitPerNewPod)}.`,
    figures.podsNeverBound &&
      `${plural(figures.podsNeverBound, "pod")} never got a node${cause ? `${figures.podsNeverBound > 1 ? ". The cause, for each" : ""}: ${cause.message}` : result.waiting.length > 1 ? `, for reasons that the report lists by workload` : ""}.`,
    result.setAside.length > 0 &&
      `The wait times leave out the pods that could never run: ${describeSetAside(result.setAside)}.`,
    describeDaemons(history),
    describeCost(result),
    describeStuck(result),
    "cost" in result.guessed && describeGuesses(guessedTypesOf(result)),
    ups.length > 0 && describeGrowth(ups),
    ...describeExtraNodes(history, from),
    ...troubles(decisions, history),
    failedJobs.length > 0 &&
      `${plural(failedJobs.length, "Job")} failed: ${someOf(failedJobs.map(({ job, reason }) => `${job} (${reason})`))}.`,
    halt && `At ${formatTime(halt.at)} the autoscaler halted: ${halt.message}.`,
    ...describeRemovals(history, decisions, from),
  ];
  return sentences.filter((sentence) => typeof sentence === "string");
}
