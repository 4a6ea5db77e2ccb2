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
  if (!isOver)
    return `${were}, and ${pods === 1 ? "it" : "at least one"} still was at the end, after ${formatTime(longest)}.`;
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

/** The one that kept a pod down longest. */
export function describeWorstOutage(outages: Outage[]): string | undefined {
  const [worst] = outages.toSorted((a, b) => (b.down?.longest ?? -1) - (a.down?.longest ?? -1));
  const total = sumOf(outages, ({ lost }) => lost?.nodes ?? 0);
  const opening =
    outages.length > 1 ? `${outages.length} outages took ${plural(total, "node")}; this was the worst. ` : "";
  return worst && `${opening}${describeLoss(worst)} ${describeDown(worst)}`;
}
