import { sumOf } from "../../../base/sum.js";
import { allOf, formatDate, formatPercent, formatTime, plural } from "../../../base/wording.js";
import type { Figure } from "../figures/figure.js";
import { lengthOf, mostNodes, nodeSeconds } from "../figures/model-error.js";
import type { SetAside } from "../figures/set-aside.js";
import type { History } from "../history/history.js";
import { removedIn } from "../history/removals.js";
import type { Tally } from "../history/tally.js";
import { stretchesOf } from "./mismatch.js";
import type { Cause, Stretch } from "./mismatch.js";
import type { Result } from "./result-schema.js";

/** Returns text such as "3% more node-hours than the cluster did". */
export function describeError(share: number): string {
  const percent = formatPercent(share);
  return percent === "0%"
    ? "as many node-hours as the cluster did"
    : `${percent} ${share > 0 ? "more" : "fewer"} node-hours than the cluster did`;
}

const timers = "scale-down-unneeded-time, scale-down-delay-after-add and scale-down-utilization-threshold";
const causes: Record<Cause, [what: string, suspects: string]> = {
  "slow-fall": ["came after falls in load, when the model kept nodes that the cluster removed", timers],
  "fast-fall": [
    "came after falls in load, when the model removed nodes that the cluster kept",
    `${timers}, and for pods that block a drain or are slow to stop`,
  ],
  "more-added": [
    "began when the model added nodes and the cluster did not",
    "bootDelay, the expander and the groups' limits, and whether requests have grown since",
  ],
  "fewer-added": [
    "began when the cluster added nodes and the model did not",
    "bootDelay, the expander and the groups' limits, and for load that the scenario lacks, such as Jobs",
  ],
  removal: [
    "began as one of them lost nodes while the load did not fall",
    `${timers}, and for interruptions`,
  ],
  hole: ["was there after a time that is not compared", "what the cluster did in that time"],
  lacked: ["is of groups that the model lacks", "groups.yaml, and the import's notes on it"],
  start: ["was there as the comparison began", "the groups' sizes at the start"],
};
/** A smaller share of the cluster's node-hours is not worth a search. */
const notable = 0.05;

/** What the model's autoscaler did in a group meanwhile. */
function doings(history: History, group: string | undefined, tally: Tally, stretch: Stretch): string {
  // What opened the stretch was decided a little before it.
  const from = stretch.from - 120;
  const to = stretch.to;
  const own = history.decisions.entries.filter(
    (each) => each.group === (group ?? each.group) && each.at >= from && each.at <= to,
  );
  const of = (kind: string): typeof own => own.filter((each) => each.kind === kind);
  const asked = of("scale-up");
  const [failure] = of("failure");
  const failedRemovals = of("failed-removal");
  const goneAts = removedIn(history, { from, to }).flatMap((node) =>
    node.group === (group ?? node.group) ? (node.goneAt ?? []) : [],
  );
  const marked = tally.unneeded.points(stretch).find(({ value }) => value > 0);
  const said = [
    asked.length > 0 &&
      `asked for ${plural(
        sumOf(asked, ({ count = 1 }) => count),
        "node",
      )}`,
    failure && `saw a scale-up fail (${failure.reason})`,
    marked &&
      `had up to ${tally.unneeded.peak(stretch)} marked as unneeded${marked.at > stretch.from ? ` from ${formatTime(marked.at)}` : ""}`,
    goneAts.length > 0 &&
      `removed ${goneAts.length} from ${formatTime(goneAts.reduce((a, b) => Math.min(a, b)))}`,
    failedRemovals.length > 0 && `failed in ${plural(failedRemovals.length, "attempt")} to remove one`,
  ].filter((text) => typeof text === "string");
  return said.length > 0 ? allOf(said) : "added and removed no node";
}

const sizeOf = (stretches: Stretch[]): number => sumOf(stretches, (each) => each.nodeSeconds);

function describeCause(stretches: Stretch[], realSeconds: number): string {
  const sums = new Map<Cause, number>();
  for (const { byCause } of stretches)
    for (const [cause, seconds] of byCause) sums.set(cause, (sums.get(cause) ?? 0) + seconds);
  const [[cause, seconds] = ["start" as const, 0]] = [...sums].sort((a, b) => b[1] - a[1]);
  const [what, suspects] = causes[cause];
  const whole = sizeOf(stretches);
  return `The gaps in both directions add up to ${formatPercent(whole / realSeconds)} of the cluster's node-hours, and ${Math.round((100 * seconds) / whole)}% of that ${what}.${seconds > notable * realSeconds ? ` Check ${suspects}.` : ""}`;
}

/** The run against the real cluster: result.json's `observed`, and the sentences that open its summary. */
export function checkOf(
  history: History,
  error: Figure,
  setAside: SetAside[],
): { observed?: Result["observed"]; sentences: string[] } {
  const { observed, cluster, measuredFrom = Infinity, now } = history;
  if (observed.spans.length === 0) return { sentences: [] };
  if (error.kind !== "value") return { sentences: [`The model was not checked: ${error.reason}.`] };
  const spans = observed.within({ from: measuredFrom, to: now });
  const both = (gauge: typeof nodeSeconds, unit: number): { model: number; cluster: number } => ({
    model: gauge(cluster.total.nodes, spans) / unit,
    cluster: gauge(cluster.total.observed, spans) / unit,
  });
  const nodeHours = both(nodeSeconds, 3600);
  const peakNodes = both(mostNodes, 1);
  const seconds = lengthOf(spans);
  const parts: [string | undefined, Tally][] = observed.isByGroup
    ? [...cluster.byGroup]
    : [[undefined, cluster.total]];
  const began = spans[0]?.from ?? 0;
  const isLacked = (group: string | undefined): boolean => group !== undefined && !cluster.groups.has(group);
  const ranked = parts
    .map(([group, tally]) => ({
      group,
      tally,
      stretches: spans.flatMap((span) => stretchesOf(tally, span, began, isLacked(group))),
    }))
    .sort((a, b) => sizeOf(b.stretches) - sizeOf(a.stretches));
  const sentences = [
    `The model used ${describeError(error.value)}, over ${formatTime(seconds)}${error.doubts.length > 0 ? ", though that figure is untrusted" : ""}.`,
    `It had up to ${plural(peakNodes.model, "node")}, and the cluster ${peakNodes.cluster}.`,
  ];
  const compared = { from: began, to: (spans.at(-1)?.to ?? 0) - 1e-3 };
  const hasMoved = parts.some(([, tally]) => tally.observed.points(compared).length > 1);
  if (!hasMoved)
    sentences.push(
      "The cluster added and removed no node in that time, so this says little about the flags.",
    );
  const waiting =
    cluster.total.pending.before(began) - sumOf(setAside, ({ pods, isExpected }) => (isExpected ? pods : 0));
  if (waiting > 0)
    sentences.push(
      `The model began with ${plural(waiting, "pod")} waiting for a node. If the real cluster was running ${waiting > 1 ? "them" : "it"} then, the model adds nodes that the cluster did not need.`,
    );
  const [first] = ranked;
  const [worst] = first?.stretches.toSorted((a, b) => b.nodeSeconds - a.nodeSeconds) ?? [];
  if (!first || !worst) return { observed: { seconds, nodeHours, peakNodes }, sentences };

  const { group, tally } = first;
  const { from, to, most } = worst;
  const date = observed.dateAt(from);
  const size = Number(Math.abs(most).toFixed(1));
  sentences.push(
    `They differ most ${group === undefined ? "" : `in ${group}, `}from ${formatTime(from)}${date ? ` (${formatDate(date)})` : ""} to ${formatTime(to)}, when the model had up to ${size} ${most > 0 ? "more" : "fewer"}; ${isLacked(group) ? "it has no such group" : `its autoscaler ${doings(history, group, tally, worst)}`}.`,
    describeCause(
      ranked.flatMap(({ stretches }) => stretches),
      nodeHours.cluster * 3600,
    ),
  );
  return { observed: { seconds, nodeHours, peakNodes, worst: { group, from, to, nodes: most } }, sentences };
}
