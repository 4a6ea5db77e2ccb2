import { formatTime, plural, someOf } from "../../../base/wording.js";
import type { FigureName } from "../figures/figures.js";
import { formatFigure } from "../figures/format.js";
import { pathOf } from "../figures/scope.js";
import type { Decision, Decisions } from "../history/decisions.js";
import { History } from "../history/history.js";
import type { Result, Threshold } from "./result-schema.js";

function groupsIn(decisions: Decision[]): string {
  const totals = new Map<string, number>();
  for (const { group = "?", count = 1 } of decisions) totals.set(group, (totals.get(group) ?? 0) + count);
  return someOf([...totals].sort((a, b) => b[1] - a[1]).map(([group, count]) => `${count} in ${group}`));
}

const often = ({ length }: Decision[]): string => (length === 1 ? "once" : `${length} times`);

/** The first trouble of each group, and what the autoscaler did next. */
function troubles(decisions: Decision[], known: Decisions): string[] {
  const failures = decisions.filter(({ kind }) => kind === "failure");
  return [...new Set(failures.map(({ group }) => group))].slice(0, 3).flatMap((group) => {
    const first = failures.find((failure) => failure.group === group);
    if (!first) return [];
    // Its status and its Events reach us in no fixed order, so allow for a moment's difference.
    const later = decisions.filter(({ at }) => at >= first.at - 1);
    const backoff = later.find((each) => each.kind === "backoff" && each.group === group);
    const fallback = known.fallbackAfter(first);
    const next = [
      backoff && "backed off from it",
      fallback && `fell back to ${fallback.group} at ${formatTime(fallback.at)}`,
    ].filter(Boolean);
    return `At ${formatTime(first.at)} a scale-up of ${group} failed (${first.reason})${next.length > 0 ? `; the autoscaler ${next.join(" and ")}` : ""}.`;
  });
}

function recovery({ figures, lowerBounds }: Result): string | undefined {
  if (figures.recoveryTime === null) return undefined;
  const time = formatTime(figures.recoveryTime);
  if (lowerBounds.recoveryTime)
    return `Pods that lost their node were down for ${time} or more, and some still are.`;
  const parts = [
    [figures.recoveryNoticing, "until the loss was noticed"],
    [figures.recoveryDeciding, "until a node was asked for"],
    [figures.recoveryBooting, "for it to boot"],
    [figures.recoveryScheduling, "to be scheduled"],
    [figures.recoveryStarting, "to start"],
  ] as const;
  const said = parts.flatMap(([seconds, what]) =>
    seconds && seconds >= 1 ? `${formatTime(seconds)} ${what}` : [],
  );
  return `Pods that lost their node were down for up to ${time}${said.length > 0 ? `: ${said.join(", ")}` : ""}.`;
}

/** A few plain sentences on what happened, all about the time that the figures cover. */
export function narrate(
  result: Result,
  { run, measuredFrom = Infinity, decisions: known, failedJobs, census }: History,
): string[] {
  const { figures, thresholds, steps, fidelity, lowerBounds } = result;
  const shown = (name: FigureName): string => formatFigure(name, figures[name]);
  const decisions = result.decisions.filter(({ at }) => run.measureFrom === undefined || at >= measuredFrom);
  const of = (kind: Decision["kind"]): Decision[] => decisions.filter((each) => each.kind === kind);
  const [ups, downs, rescales] = [of("scale-up"), of("scale-down"), of("rescale")];
  const draining = downs.filter(({ subject = "" }) => {
    const node = census.nodes.get(subject.replace("node/", ""));
    return node && node.goneAt === undefined && node.stopping > 0;
  }).length;
  const evicted = of("eviction")
    .filter(({ reason }) => reason !== "Interrupted")
    .reduce((sum, { count = 0 }) => sum + count, 0);
  // These two may still hold from the warm-up.
  const halt = result.decisions.find(({ kind }) => kind === "halt");
  const refusal = result.decisions.findLast(({ kind }) => kind === "refusal");
  const failed = steps.find(({ error }) => error);
  function listed(title: string, verdict: Threshold["verdict"]): string | false {
    const paths = thresholds
      .filter((each) => each.verdict === verdict)
      .map(({ scope, figure }) => pathOf(scope, figure));
    return paths.length > 0 && `${title}: ${someOf(paths, 5)}.`;
  }
  const sentences = [
    measuredFrom > 0 &&
      measuredFrom < Infinity &&
      `This counts from ${run.measureFrom === undefined ? "the end of the setup" : `the step "${run.measureFrom}"`}, at ${formatTime(measuredFrom)}.`,
    figures.unservedCpuSeconds !== null &&
      (figures.unservedCpuSeconds > 0
        ? `Traffic was above the requests of Ready pods by ${shown("unservedCpuSeconds")} CPU-seconds in all.`
        : "The requests of Ready pods covered all the traffic."),
    rescales.length > 0 && `HPAs changed a workload's size ${often(rescales)}.`,
    figures.pods &&
      figures.podWaitMean !== null &&
      (lowerBounds.podWaitMean
        ? `${plural(figures.pods, "pod")} waited at least ${formatTime(figures.podWaitMean)} on average for a node, and one at least ${formatTime(figures.podWaitMax ?? 0)}.`
        : `${plural(figures.pods, "pod")} waited ${formatTime(figures.podWaitMean)} on average for a node, and at most ${formatTime(figures.podWaitMax ?? 0)}.`),
    figures.replacements &&
      figures.waitPerNewPod !== null &&
      `${figures.replacements} of them replaced others; all the waiting comes to ${lowerBounds.waitPerNewPod ? "at least " : ""}${formatTime(figures.waitPerNewPod)} for each new pod.`,
    figures.podsNeverBound &&
      `${plural(figures.podsNeverBound, "pod")} never got one${refusal ? `; the autoscaler last said: ${refusal.reason}` : ""}.`,
    figures.peakNodes !== null &&
      `There were up to ${plural(figures.peakNodes, "node")}, which cost ${shown("cost")} in ${formatTime(figures.duration ?? 0)}${figures.cpuUtilisation === null ? "" : `, with ${shown("cpuUtilisation")} of their CPU requested`}.`,
    ups.length > 0 && `The autoscaler asked for nodes ${often(ups)}: ${groupsIn(ups)}.`,
    ...troubles(decisions, known),
    figures.interruptions && `Interruptions took ${plural(figures.interruptions, "node")}.`,
    recovery(result),
    failedJobs.length > 0 &&
      `${plural(failedJobs.length, "Job")} failed: ${someOf(failedJobs.map(({ job, reason }) => `${job} (${reason})`))}.`,
    halt && `At ${formatTime(halt.at)} it halted: ${halt.message}.`,
    downs.length > 0 &&
      `It removed ${plural(downs.length - draining, "node")}${draining ? `, was still draining ${draining}` : ""}${evicted ? `, and evicted ${plural(evicted, "pod")} for that` : ""}.`,
    failed && `The step "${failed.title}" failed.`,
    listed("Missed", "missed"),
    listed("Inconclusive", "inconclusive"),
    !fidelity.trusted && `Do not rely on ${someOf(fidelity.figures, 6)}; see the notes on fidelity.`,
  ];
  return sentences.filter((sentence) => typeof sentence === "string");
}
