import { plural } from "../base/wording.js";
import type { DecisionKind } from "./decision-kinds.js";

type Channel = "event" | "log";

/** Something that it did, or its latest word on a subject. */
export type Said = { reason: string; message: string } & (
  | {
      type: "decision";
      channel: Channel;
      kind: DecisionKind;
      group?: string;
      subject?: string;
      count?: number;
    }
  | { type: "note"; by: "autoscaler"; subject: string }
);
type Rule = [RegExp, (match: string[], channel: Channel, subject: string | undefined) => Said | Said[]];

const note = (subject: string, reason: string, message: string): Said => ({
  type: "note",
  by: "autoscaler",
  subject,
  reason,
  message,
});

function scaleUp(channel: Channel, group: string, from: string, to: string, subject?: string): Said {
  const message = `${group} from ${from} to ${plural(Number(to), "node")}`;
  return {
    type: "decision",
    channel,
    kind: "scale-up",
    group,
    subject,
    count: Number(to) - Number(from),
    reason: "ScaleUp",
    message,
  };
}

/** The autoscaler's words for a pod that blocks a drain. */
const drainBlocks: [RegExp, string][] = [
  [/disruption budget/, "disruption-budget"],
  [/is not replicated/, "no-controller"],
  [/not safe to evict/, "not-safe-to-evict"],
  [/local storage/, "local-storage"],
  [/kube-system pod/, "system-pod"],
  [/too few replicas/, "min-replica-count"],
  [/is not (available|present)/, "controller-not-found"],
];

/** Its Events and its log use the same sentences where both have one. */
const rules: Rule[] = [
  [
    /^(?:pod triggered scale-up|Final scale-up plan|ScaleUpToNodeGroupMinSize: final scale-up plan): \[(.*)\]/,
    ([, plan = ""], channel, subject) =>
      [...plan.matchAll(/\{(.+?) (\d+)->(\d+) \(max: \d+\)\}/g)].map(([, group = "", from = "", to = ""]) =>
        scaleUp(channel, group, from, to, subject),
      ),
  ],
  [
    /^Scale-up: setting group (.+) size to (\d+) instead of (\d+)/,
    ([, group = "", to = "", from = ""], channel) => scaleUp(channel, group, from, to),
  ],
  [
    /^pod didn't trigger scale-up[^:]*:? ?(.*)/,
    ([, counts = ""], channel, subject) => {
      // They come in no fixed order.
      const reason =
        counts
          .split(/, (?=\d)/)
          .sort()
          .join(", ") || "no group can take the pod";
      return {
        type: "decision",
        channel,
        kind: "refusal",
        subject,
        reason,
        message: `no scale-up: ${reason}`,
      };
    },
  ],
  [
    /^Failed adding (\d+) nodes (?:\((\d+) unseen previously\) )?to group (.+) due to (?:\w+\.)?([^;]+);/,
    ([, all, unseen, group, reason = ""], channel) => {
      const count = Number(unseen ?? all);
      return count === 0
        ? []
        : {
            type: "decision",
            channel,
            kind: "failure",
            group,
            count,
            reason,
            message: `${plural(count, "launch")} of ${group} failed with ${reason}`,
          };
    },
  ],
  [
    /^(?:Nodes added to group (.+) failed to register|Scale-up timed out for node group (.+) after)/,
    ([, inEvent, inLog], channel) => {
      const group = inEvent ?? inLog;
      return {
        type: "decision",
        channel,
        kind: "failure",
        group,
        reason: "timeout",
        message: `the nodes of ${group} did not come within the provision time`,
      };
    },
  ],
  [
    /^Scale-up failed for group (.+?): (.*)/,
    ([, group, error], channel) => ({
      type: "decision",
      channel,
      kind: "failure",
      group,
      reason: "call failed",
      message: `the call to grow ${group} failed: ${error}`,
    }),
  ],
  [
    /^Disabling scale-up for node group (.+) until .*errorCode=(.*)/,
    ([, group, reason = ""], channel) => ({
      type: "decision",
      channel,
      kind: "backoff",
      group,
      reason,
      message: `${group} is not used for a while, after ${reason}`,
    }),
  ],
  [
    /^(?:Removing (\d+) unregistered nodes for node group (.+)|Removed unregistered node (.+))/,
    ([, count = "1", group, name], channel) => ({
      type: "decision",
      channel,
      kind: "give-up",
      group,
      count: Number(count),
      reason: "DeleteUnregistered",
      message: name
        ? `removed ${name}, which never registered`
        : `removed ${plural(Number(count), "instance")} of ${group} that never registered`,
    }),
  ],
  [
    /^Scale-down: removing (empty )?node "?([^\s",]+)/,
    ([, empty, name], channel) => ({
      type: "decision",
      channel,
      kind: "scale-down",
      subject: `node/${name}`,
      count: 1,
      reason: empty ? "empty" : "underused",
      message: `removing ${name}, which is ${empty ? "empty" : "underused"}`,
    }),
  ],
  [
    /^(Max total nodes in cluster reached: \d+)/,
    ([, message = ""]) => note("cluster", "max-nodes-total", message),
  ],
  [
    /^(?:Cluster has no (?:ready )?nodes|Failed to (?:get node list|update cluster state|recompute|refresh cloud).*|.*couldn't obtain csi node.*)/,
    ([message = ""]) => note("cluster", "loop-error", message),
  ],
  [
    /^failed to (?:drain|mark|delete).*/,
    ([message = ""], _, subject) => (subject ? note(subject, "scale-down-failed", message) : []),
  ],
  [
    /^[Nn]ode (\S+) cannot be removed: (.*)/,
    ([, name, message = ""]) =>
      note(`node/${name}`, drainBlocks.find(([pattern]) => pattern.test(message))?.[1] ?? "blocked", message),
  ],
  [
    /^[Nn]ode (\S+) is not suitable for removal: (.*)/,
    ([, name, message = ""]) => note(`node/${name}`, "no-place-to-move", message),
  ],
  [/^Node (\S+) unremovable: (.*)/, ([, name, message = ""]) => note(`node/${name}`, "utilisation", message)],
  [
    /^Node (\S+) (has active on-completion pods.*)/,
    ([, name, message = ""]) => note(`node/${name}`, "on-completion", message),
  ],
  [
    /^Skipping (\S+) - (node group min size reached.*)/,
    ([, name, message = ""]) => note(`node/${name}`, "min-size", message),
  ],
  [
    /^Skipping (\S+) from delete consideration - (.* no scale down)/,
    ([, name, message = ""]) => note(`node/${name}`, "scale-down-disabled", message),
  ],
  [
    /^Skipping scale down of (\S+) in this batch - (.*)/,
    ([, name, message = ""]) => note(`node/${name}`, "resource-minimum", message),
  ],
  [/^[Nn]ode (\S+) may be removed/, ([, name]) => note(`node/${name}`, "unneeded", "it may be removed")],
  [/^(\S+) (was unneeded for .*)/, ([, name, message = ""]) => note(`node/${name}`, "unneeded", message)],
  [
    /^Skipping scale down for \d+ nodes from node group (.+), (all .*)/,
    ([, group, message = ""]) => note(`group/${group}`, "atomic", message),
  ],
  [
    /^Expanding Node Group (.+) (would waste .*)/,
    ([, group, message = ""]) => note(`group/${group}`, "expander", `growing it ${message}`),
  ],
  [
    /^priority expander: (.+) (chosen as the highest available)/,
    ([, group, message = ""]) => note(`group/${group}`, "expander", message),
  ],
];

/** What one sentence of the autoscaler's tells. `subject` is the pod or node that an Event is about. */
export function understand(message: string, channel: Channel, subject?: string): Said[] {
  for (const [pattern, read] of rules) {
    const match = pattern.exec(message);
    if (match) return [read(match, channel, subject)].flat();
  }
  return [];
}

/** The pod for which a line of its log finds no node. If that was in a trial drain, the verdict on the node comes next. */
export const unplacedPodIn = (message: string): string | undefined =>
  /^failed to find place for ([^\s:]+)/.exec(message)?.[1];

/** Why a line of its log says that a new node of a group would not take a pod. */
export function turnDownIn(line: string): { pod: string; group: string; message: string } | undefined {
  const [, pod, group, error = ""] =
    /^Pod (\S+\/\S+) can't be scheduled on (.+?), predicate checking error: (.*)/.exec(line) ?? [];
  if (!pod || !group) return undefined;
  // From 1.32, and before.
  const [, now, before] =
    /predicateReasons=\[(.*?)\](?:;|\)$)|; reasons: (.*?); debugInfo=/.exec(error) ?? [];
  return { pod, group, message: now || before || error.replace(/;? debugInfo=.*/, "") };
}
