import { formatMoney, formatTime, plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";

export interface Reason {
  /** Who said so. "inference" is ours, from the cluster's objects and the autoscaler's known rules. */
  by: "autoscaler" | "scheduler" | "controller" | "provider" | "inference";
  code: string;
  message: string;
  /** When it was said: seconds into the run, or before now if negative. */
  at?: number;
  fix?: string;
  /** Waiting will not end it. */
  isLasting?: boolean;
  /** Nothing certain keeps the node, so the autoscaler may find a place for its pods when it next looks. */
  isUnjudged?: boolean;
  /** The budgets that hold the node, or the group whose minimum does. */
  holders?: string[];
}

export interface Explanation {
  subject: string;
  summary: string;
  reasons: Reason[];
  /** For a waiting pod: how many of its workload's wait, itself included. */
  pods?: number;
  /** For nodes: all that stay for this cause, dearest first. The reasons are those of the first node. */
  nodes?: {
    name: string;
    /** Set if `name` is that of a dump. */
    labName?: string;
    group: string | undefined;
    costPerMonth: number;
    isGuessed?: true;
    why: string;
    /** The budgets or the group behind its cause. */
    holders?: string[];
  }[];
}

export const passing = (code: string, message: string, fix?: string): Reason => ({
  by: "inference",
  code,
  message,
  fix,
});
export const lasting = (code: string, message: string, fix: string): Reason => ({
  by: "inference",
  code,
  message,
  fix,
  isLasting: true,
});

export const when = (at: number): string => (at < 0 ? `${formatTime(-at)} ago` : `at ${formatTime(at)}`);

/** The latest note of each program on a subject, and the autoscaler's last decisions about it. */
export function saidOf({ statements: { notes }, decisions }: History, subject: string): Reason[] {
  const all = decisions.about(subject).filter(({ kind }) => kind !== "eviction");
  const lastOf = new Map(all.map((each) => [each.message, each]));
  const decided = all
    // The autoscaler repeats a refusal every five minutes, and a removal for as long as that fails.
    .filter(
      (each) => !/refusal|scale-down|failed-removal/.test(each.kind) || lastOf.get(each.message) === each,
    )
    .slice(-8)
    .map(({ at, kind, message }): Reason => ({
      by: "autoscaler",
      code: kind,
      message: kind === "scale-up" ? `scale-up of ${message}` : message,
      at,
    }));
  const noted = [...(notes.get(subject)?.values() ?? [])].map(({ by, reason, message, at }): Reason => ({
    by,
    code: reason,
    message,
    at,
  }));
  return [...decided, ...noted].sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
}

export function describeReason({ by, message, at, fix }: Reason): string {
  const text = `${by === "inference" ? "inferred" : by}${at === undefined ? "" : ` (${when(at)})`}: ${message}`;
  return fix ? `${text}. ${fix}` : text;
}

/** What was said of a subject comes first, and its cause is the first of the rest. */
export const causeOf = ({ reasons }: Pick<Explanation, "reasons">): Reason | undefined =>
  reasons.find(({ isLasting }) => isLasting) ?? reasons.find(({ at }) => at === undefined);

export const holdersOf = (items: { holders?: string[] }[]): string[] =>
  [...new Set(items.flatMap(({ holders = [] }) => holders))].sort();

export const isStuck = ({ reasons }: Explanation): boolean => reasons.some(({ isLasting }) => isLasting);

/** A line for each further node. */
export function describeOtherNodes(explanation: Explanation): string[] {
  const { nodes = [] } = explanation;
  const mostListed = isStuck(explanation) ? 30 : 4;
  const lines = nodes
    .slice(1, mostListed)
    .map(
      ({ name, costPerMonth, isGuessed, why }) =>
        `also ${name}, ${formatMoney(costPerMonth, isGuessed)} a month: ${why}`,
    );
  return nodes.length > mostListed
    ? [...lines, `and ${plural(nodes.length - mostListed, "more node")}, which explain -o json lists`]
    : lines;
}

export function describeExplanation(explanation: Explanation): string {
  const { summary, reasons } = explanation;
  return [summary, ...reasons.map(describeReason), ...describeOtherNodes(explanation)].join("\n  ");
}
