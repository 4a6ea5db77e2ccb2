import type { LogFields } from "./log-record.js";
import type { Rule, SaidNote } from "./said.js";

const note = (subject: string, reason: string, message: string): SaidNote => ({
  type: "note",
  by: "autoscaler",
  subject,
  reason,
  message,
});

const about =
  (kind: "node" | "group") =>
  (reason: string, forms: RegExp[], word: (fields: LogFields) => string | undefined): Rule => ({
    forms,
    read(fields) {
      const [name, message] = [fields[kind], word(fields)];
      return name && message ? note(`${kind}/${name}`, reason, message) : undefined;
    },
  });
const [onNode, onGroup] = [about("node"), about("group")];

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

const percent = (value: string | undefined): string => `${Number(Number(value).toFixed(2))}%`;

/** What it says of the cluster, a node, a group or a pod, without acting. */
export const noteRules: Rule[] = [
  {
    forms: [
      /^Max total nodes in cluster reached(?:: (?<maxNodesTotal>\d+))?/,
      /^Failed to scale up: max node total count already reached/,
    ],
    read: ({ maxNodesTotal }) =>
      maxNodesTotal
        ? note("cluster", "max-nodes-total", `Max total nodes in cluster reached: ${maxNodesTotal}`)
        : [],
  },
  {
    forms: [/^(?<text>Cluster has no (?:ready )?nodes)/],
    read: ({ text = "" }) => note("cluster", "loop-error", text),
  },
  // The main loop reports each of these again, with the same cause, as it ends.
  { forms: [/^Failed to (update node registry|list (all|ready) nodes)(:|$)/], read: () => [] },
  // These warnings repeat what its status, or a note on each group, tells better.
  { forms: [/^Cluster is unhealthy/, /^Priority expander: no priorities info found/], read: () => [] },
  {
    forms: [/^(?<text>failed to (?:forcefully )?delete pod .*)/],
    read: ({ text = "" }, { subject }) => (subject ? note(subject, "scale-down-failed", text) : undefined),
  },
  {
    forms: [
      /^Pod (?<pod>\S+\/\S+) can't be scheduled on (?<group>.+?), predicate checking error: (?<err>.*)/,
      /^Pod can't be scheduled/,
    ],
    read({ pod, group, err }) {
      if (!pod || !group || !err) return undefined;
      // The first wording is that from 1.32.
      const [, now, before] =
        /predicateReasons=\[(.*?)\](?:;|\)$)|; reasons: (.*?); debugInfo=/.exec(err) ?? [];
      return {
        type: "turned-down",
        pod,
        group,
        message: now || before || err.replace(/;? debugInfo=.*/, ""),
      };
    },
  },
  {
    forms: [/^[Nn]ode (?<node>\S+) cannot be removed: (?<err>.*)/, /^Node cannot be removed/],
    read: ({ node, err }) =>
      node && err
        ? note(`node/${node}`, drainBlocks.find(([pattern]) => pattern.test(err))?.[1] ?? "blocked", err)
        : undefined,
  },
  onNode(
    "no-place-to-move",
    [/^[Nn]ode (?<node>\S+) is not suitable for removal: (?<err>.*)/, /^Node is not suitable for removal/],
    ({ err }) => err,
  ),
  onNode(
    "utilisation",
    [/^Node (?<node>\S+) unremovable: (?<text>.*)/, /^Node unremovable: resource utilization/],
    ({ text, resource, utilization }) =>
      text ?? `${resource} requested (${percent(utilization)} of allocatable) is above the threshold`,
  ),
  onNode(
    "on-completion",
    [/^Node (?:(?<node>\S+) )?(?<text>has active on-completion pods.*)/],
    ({ text }) => text,
  ),
  onNode(
    "min-size",
    [
      /^Skipping node - (?<text>node group min size reached)/,
      /^Skipping (?<node>\S+) - (?<text>node group min size reached.*)/,
    ],
    ({ text }) => text,
  ),
  onNode(
    "scale-down-disabled",
    [/^Skipping (?:node|(?<node>\S+)) from delete consideration - (?<text>.* no scale down)/],
    ({ text }) => text,
  ),
  onNode(
    "resource-minimum",
    [/^Skipping scale down (?:for node|of (?<node>\S+)) in this batch - (?<text>.*)/],
    ({ text }) => text,
  ),
  onNode("unneeded", [/^[Nn]ode (?:(?<node>\S+) )?may be removed/], () => "it may be removed"),
  onNode(
    "unneeded",
    [/^(?<node>\S+) was unneeded for (?<duration>.*)/, /^Node is unneeded/],
    ({ duration }) => duration && `was unneeded for ${duration}`,
  ),
  onGroup(
    "atomic",
    [
      /^Skipping scale down for (?:\d+ )?nodes from node group(?: (?<group>.+))?, all /,
      /^[Nn]ot scaling atomic group (?:(?<group>.+) )?because not all nodes are candidates/,
    ],
    () => "all its nodes have to be scaled down at once",
  ),
  onGroup(
    "expander",
    [/^Expanding Node Group would waste/, /^Expanding Node Group (?<group>.+) would waste (?<text>.*)/],
    ({ text, wastedCpuPercent: cpu, wastedMemoryPercent: memory }) =>
      `growing it would waste ${text ?? `${percent(cpu)} CPU, ${percent(memory)} Memory`}`,
  ),
  onGroup(
    "expander",
    [
      /^priority expander: (?<group>.+) chosen as the highest available/,
      /^Priority expander: chose the highest available/,
    ],
    () => "chosen as the highest available",
  ),
  onGroup(
    "expander",
    [/^Priority expander: node group (?<group>.+) not found in priority expander configuration/],
    () => "no priority pattern matches it, so it is used only if none matches any group that fits",
  ),
];
