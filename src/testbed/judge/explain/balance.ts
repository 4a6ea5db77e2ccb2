import { mayDropBalancingFlags } from "../../../autoscaler/balancing.js";
import { someOf } from "../../../base/wording.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";

const neverCompared =
  /^(kubernetes\.io\/hostname|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|kops\.k8s\.io\/instancegroup|beta\.kubernetes\.io\/fluentd-ds-ready)$/;

export function balanceReasons(history: History, group: GroupFacts): Reason[] {
  const { flags } = history.tuning;
  const amounts = ({ allocatable }: GroupFacts): string =>
    JSON.stringify(Object.entries(allocatable).sort(([a], [b]) => a.localeCompare(b)));
  const twins = [...history.cluster.groups.values()].filter(
    (other) => other !== group && amounts(other) === amounts(group),
  );
  if (twins.length === 0) return [];
  if (!flags.isOn("balance-similar-node-groups"))
    return [
      passing(
        "not-balancing",
        `it has the same shape as ${someOf(twins.map(({ id }) => id))}, but without --balance-similar-node-groups each scale-up goes to one group`,
      ),
    ];
  const only = flags.all("balancing-label");
  const isCompared = (key: string): boolean =>
    only.length > 0
      ? only.includes(key)
      : !neverCompared.test(key) && !flags.all("balancing-ignore-label").includes(key);
  const differing = (other: GroupFacts): string[] =>
    Object.keys({ ...group.labels, ...other.labels }).filter(
      (key) => isCompared(key) && group.labels[key] !== other.labels[key],
    );
  const unlike = twins.filter((other) => differing(other).length > 0);
  const labels = [...new Set(unlike.flatMap(differing))];
  if (unlike.length === 0) return [];
  const message = `it is not balanced with ${someOf(unlike.map(({ id }) => id))}, which ${unlike.length > 1 ? "differ" : "differs"} in the ${labels.length > 1 ? "labels" : "label"} ${someOf(labels)}`;
  // The two flags exclude each other, and these labels were chosen to keep groups apart.
  if (only.length > 0) return [passing("unlike-labels", message, "See --balancing-label.")];
  if (mayDropBalancingFlags(history.tuning.version))
    return [
      lasting(
        "unlike-labels",
        message,
        "If they are meant to be balanced, name a label that they share with --balancing-label.",
      ),
    ];
  return [
    lasting(
      "unlike-labels",
      message,
      `If they are meant to be balanced, pass ${labels
        .slice(0, 5)
        .map((key) => `--balancing-ignore-label=${key}`)
        .join(" ")}.`,
    ),
  ];
}
