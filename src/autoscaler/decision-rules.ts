import { plural } from "../base/wording.js";
import type { LogFields } from "./log-record.js";
import type { Rule, SaidDecision } from "./said.js";

type Decision = Omit<SaidDecision, "type" | "channel">;

const rule = (
  forms: RegExp[],
  read: (fields: LogFields, subject: string | undefined) => Decision[] | "" | undefined,
): Rule => ({
  forms,
  read: (fields, { channel, subject }) =>
    (read(fields, subject) || undefined)?.map((decision) => ({ type: "decision", channel, ...decision })),
});

export interface Growth {
  /** Absent where the log has the plan as JSON. */
  group?: string;
  from: number;
  to: number;
}

/** Reads a plan of scale-ups, which is written as `[{GROUP 0->2 (max: 9)}]` or as JSON. */
export const parsePlan = (plan: string): Growth[] =>
  [...plan.matchAll(/\{([^{]+?) (\d+)->(\d+) \(max: \d+\)\}|"currentSize":(\d+),"newSize":(\d+)/gi)].map(
    ([, group, ...sizes]) => ({
      group,
      from: Number(sizes[0] ?? sizes[2]),
      to: Number(sizes[1] ?? sizes[3]),
    }),
  );

export const scaleUp = ({ group, from, to }: Growth, subject?: string): Decision => ({
  kind: "scale-up",
  group,
  subject,
  count: to - from,
  reason: "ScaleUp",
  message: `${group} from ${from} to ${plural(to, "node")}`,
});

/** The decisions that its Events and its log tell of. The log's scale-ups take two lines, which `log-reader.ts` joins. */
export const decisionRules: Rule[] = [
  rule([/^pod triggered scale-up: (?<plan>.*)/], ({ plan = "" }, subject) =>
    parsePlan(plan).map((growth) => scaleUp(growth, subject)),
  ),
  rule([/^Scale-up: setting group (?<group>.+) size to (?<to>\d+) instead of (?<from>\d+)/], (fields) => [
    scaleUp({ group: fields.group, from: Number(fields.from), to: Number(fields.to) }),
  ]),
  rule([/^pod didn't trigger scale-up[^:]*:? ?(?<counts>.*)/], ({ counts = "" }, subject) => {
    // The counts come in no fixed order.
    const sorted = counts.split(/, (?=\d)/).sort();
    const reason = sorted.join(", ") || "no group can take the pod";
    return [{ kind: "refusal", subject, reason, message: `no scale-up: ${reason}` }];
  }),
  rule(
    [
      /^Failed adding (?<instancesCount>\d+) nodes (?:\((?<previouslyUnseenInstancesCount>\d+) unseen previously\) )?to group (?<group>.+) due to (?<errorCode>[^;]+);/,
      /^Failed adding nodes to group/,
    ],
    ({ instancesCount, previouslyUnseenInstancesCount = instancesCount, group, errorCode }) => {
      if (!group || !errorCode || !previouslyUnseenInstancesCount) return undefined;
      const [count, reason] = [Number(previouslyUnseenInstancesCount), errorCode.replace(/^\w+\./, "")];
      const message = `${plural(count, "launch")} of ${group} failed with ${reason}`;
      return count === 0 ? [] : [{ kind: "failure", group, count, reason, message }];
    },
  ),
  rule(
    [
      /^Nodes added to group (?<group>.+) failed to register/,
      /^Scale-up timed out for node group (?<group>.+) after/,
      /^Scale-up timed out for node group/,
    ],
    ({ group }) => {
      const message = `the nodes of ${group} did not come within the provision time`;
      return group && [{ kind: "failure", group, reason: "timeout", message }];
    },
  ),
  rule([/^Scale-up failed for group (?<group>.+?): (?<err>.*)/], ({ group, err }) => [
    { kind: "failure", group, reason: "call failed", message: `the call to grow ${group} failed: ${err}` },
  ]),
  rule(
    [
      /^Disabling scale-up for node group (?<group>.+) until .*errorCode=(?<errorCode>.*)/,
      /^Disabling scale-up for node group/,
    ],
    ({ group, errorCode: reason = "" }) =>
      group && [
        { kind: "backoff", group, reason, message: `${group} is not used for a while, after ${reason}` },
      ],
  ),
  rule(
    [
      /^Removing (?<nodesCount>\d+) unregistered nodes for node group (?<group>.+)/,
      /^Removing unregistered nodes for node group/,
    ],
    ({ nodesCount, group }) => {
      const count = Number(nodesCount);
      const message = `removed ${plural(count, "instance")} of ${group} that never registered`;
      return (
        group && nodesCount && [{ kind: "give-up", group, count, reason: "DeleteUnregistered", message }]
      );
    },
  ),
  rule([/^Removed unregistered node (?<node>.+)/], ({ node }) => [
    {
      kind: "give-up",
      count: 1,
      reason: "DeleteUnregistered",
      message: `removed ${node}, which never registered`,
    },
  ]),
  rule([/^Scale-down: removing (?<empty>empty )?node(?: "?(?<node>[^\s",]+)|$)/], ({ empty, node }) => {
    const reason = empty ? "empty" : "underused";
    const message = `removing ${node}, which is ${reason}`;
    return node && [{ kind: "scale-down", subject: `node/${node}`, count: 1, reason, message }];
  }),
  rule(
    [
      /^failed to (?:drain and delete node|delete empty node|mark the node as [^:]+): (?<err>.*)/s,
      /^Scale-down: couldn't delete (?:empty )?node "(?<node>[^"]+)".*?, status error: (?<err>.*)/,
      /^Scale-down: couldn't delete (?:empty node|node with drain)$/,
      /^Error while adding (?<taints>\S+) taints on node (?<node>\S+): (?<err>.*)/,
      /^Error while adding taints on node$/,
    ],
    ({ node, err, taints }, about) => {
      // The taint of a mere candidate begins no removal.
      if (taints?.startsWith("ToBeDeleted") === false) return [];
      const subject = node ? `node/${node}` : about;
      const cause = err?.replace(/^Failed to drain node \S+ due to following errors: \[(.*)\]$/s, "$1");
      const message = `removing ${subject?.replace("node/", "")} failed: ${cause?.slice(0, 500)}`;
      return subject && cause && [{ kind: "failed-removal", subject, reason: "ScaleDownFailed", message }];
    },
  ),
];
