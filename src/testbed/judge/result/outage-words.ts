import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { allOf, formatTime, plural, someOf } from "../../../base/wording.js";
import { recoveryParts } from "../figures/recovery.js";
import type { RecoveryPart } from "../figures/recovery.js";
import type { Result } from "./result-schema.js";

type Outage = Result["outages"][number];

const recoveryWords: Record<RecoveryPart, string> = {
  noticing: "until the loss was noticed",
  deciding: "until a node was asked for",
  booting: "for it to boot",
  scheduling: "to be scheduled",
  starting: "to start",
};

const wasOrWere = (count: number): string => (count === 1 ? "was" : "were");

/** Undefined if the nodes went as they got it. */
export const warningOf = ({ noticeAt, lost }: Outage): number | undefined =>
  noticeAt !== undefined && (lost?.from ?? Infinity) - noticeAt >= 1 ? noticeAt : undefined;

function describeLoss(outage: Outage): string {
  const [{ nodes, lost, groups }, noticeAt] = [outage, warningOf(outage)];
  const whose = groups.length > 0 ? ` of ${someOf(groups)}` : "";
  const notice = noticeAt !== undefined && `notice at ${formatTime(noticeAt)}`;
  if (!lost) return `${plural(nodes, "node")}${whose} got ${notice}, and had not gone by the end.`;
  const time =
    lost.to - lost.from < 5
      ? `At ${formatTime(lost.from)}`
      : `From ${formatTime(lost.from)} to ${formatTime(lost.to)}`;
  const rest =
    nodes > lost.nodes ? ` Another ${nodes - lost.nodes} had notice, and had not gone by the end.` : "";
  return `${time}, ${plural(lost.nodes, "node")}${whose} ${wasOrWere(lost.nodes)} lost${notice ? `, after ${notice}` : ""}.${rest}`;
}

function describeDown({ down, lost }: Outage): string {
  if (!down) return "No running pod was lost.";
  const { pods, givenUp, from, to, longest, isOver } = down;
  const were = `${plural(pods, "pod")} ${wasOrWere(pods)} down${Math.abs(from - (lost?.from ?? -1)) < 1 ? "" : ` from ${formatTime(from)}`}`;
  const left = sumOf(down.stillDown, (each) => each.pods);
  const who =
    pods === 1 ? "it still was" : left > 0 ? `${left} still ${wasOrWere(left)}` : "at least one still was";
  if (!isOver) return `${were}, and ${who} at the end, after ${formatTime(longest)}.`;
  const parts = recoveryParts.flatMap((part) => {
    const seconds = down.parts?.[part] ?? 0;
    return seconds >= 1 ? `${formatTime(seconds)} ${recoveryWords[part]}` : [];
  });
  return [
    `${were} until ${formatTime(to)}.`,
    down.parts && `The slowest took ${formatTime(longest)}${parts.length > 0 ? `: ${allOf(parts)}` : ""}.`,
    givenUp > 0 && `${givenUp} never ran again, and ${wasOrWere(givenUp)} down until no longer wanted.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Returns text such as "large (14 pods, 7 new nodes)", for each group in which pods ran again. */
const describeTakers = (down: Outage["down"]): string[] =>
  (down?.tookOver ?? []).map(
    ({ group, pods, newNodes }) =>
      `${group} (${plural(pods, "pod")}, ${newNodes > 0 ? plural(newNodes, "new node") : "no new node"})`,
  );

const mostTold = 3;

/** Workloads with the same kind of cause are told of together. */
function describeStillDown(outages: Outage[]): string[] {
  const all = outages.flatMap(({ down }) => down?.stillDown ?? []);
  const countOf = (some: typeof all): number => sumOf(some, ({ pods }) => pods);
  const byCause = [...groupBy(all, ({ message }) => message.replace(/its volume \S+/g, "")).values()].sort(
    (a, b) => countOf(b) - countOf(a),
  );
  const namesOf = (some: typeof all): string => someOf([...new Set(some.map(({ workload }) => workload))], 6);
  const rest = byCause.slice(mostTold).flat();
  return [
    ...byCause.slice(0, mostTold).map((own) => {
      const count = countOf(own);
      return `${plural(count, "pod")} of ${namesOf(own)} stayed down. ${count > 1 ? "The cause, for one of them" : "The cause"}: ${own[0].message}.`;
    }),
    ...(rest.length > 0
      ? [
          `So did ${plural(countOf(rest), "pod")} of ${namesOf(rest)}, for other causes that the report lists.`,
        ]
      : []),
  ];
}

/** Tells of the outage that kept a pod down longest, and of the pods that any left down. */
export function describeOutages(outages: Outage[]): string[] {
  const [worst] = outages.toSorted((a, b) => (b.down?.longest ?? -1) - (a.down?.longest ?? -1));
  if (!worst) return [];
  const total = sumOf(outages, ({ lost }) => lost?.nodes ?? 0);
  const opening =
    outages.length > 1 ? `${outages.length} outages took ${plural(total, "node")}; this was the worst. ` : "";
  const takers = describeTakers(worst.down);
  return [
    `${opening}${describeLoss(worst)} ${describeDown(worst)}`,
    ...(takers.length > 0
      ? [`${takers.length > 1 ? "These groups" : "This group"} took over: ${someOf(takers, 5)}.`]
      : []),
    ...describeStillDown(outages),
  ];
}
