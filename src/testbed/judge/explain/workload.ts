import { groupBy } from "../../../base/order.js";
import { plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { explainPodsByKind, explainRemainingNodes, explainUncreated, waitingPods } from "./explain.js";
import { isStuck } from "./explanation.js";
import type { Explanation } from "./explanation.js";
import { explainPod } from "./pod.js";

export interface Workload {
  kind: string;
  /** `NAMESPACE/NAME`, or the name alone if it never had a pod. */
  path: string;
  subject: string;
  /** The workload's name in the run. */
  name: string;
  pods: PodLife[];
}

const kindsByController: Record<string, string> = {
  ReplicaSet: "deployment",
  StatefulSet: "statefulset",
  DaemonSet: "daemonset",
  Job: "job",
};

export function workloadsOf({ cluster }: History): Workload[] {
  const owned = [...cluster.pods.values()].filter(({ workload }) => workload !== undefined);
  const nameOf = (workload = ""): string => workload.replace(/.*\//, "");
  const withPods = groupBy(
    owned,
    ({ id, workload, shape }) =>
      `${kindsByController[shape.controller ?? ""] ?? "workload"}/${id.split("/")[0]}/${nameOf(workload)}`,
  );
  const seen = new Set(owned.map(({ workload }) => workload));
  const without = [...cluster.byWorkload.keys()].flatMap((name): [string, PodLife[]][] =>
    seen.has(name) ? [] : [[`workload/${nameOf(name)}`, []]],
  );
  return [...withPods, ...without].map(([subject, pods]) => {
    const [kind = "", ...path] = subject.split("/");
    return { kind, path: path.join("/"), subject, name: pods[0]?.workload ?? path.join("/"), pods };
  });
}

/** Why its pods wait, or else why the slowest did; and the nodes that they keep. */
export function explainWorkload(history: History, { subject, name, pods }: Workload): Explanation[] {
  const own = new Set(pods);
  const live = pods.filter(({ endedAt }) => endedAt === undefined);
  const unbound = live.filter(({ node }) => !node).length;
  const waitOf = ({ bornAt, boundAt, endedAt }: PodLife): number =>
    (boundAt ?? endedAt ?? history.now) - bornAt;
  const measured = pods.filter(
    ({ boundAt, endedAt }) => (boundAt ?? endedAt ?? Infinity) > (history.measuredFrom ?? 0),
  );
  const [slowest] = (measured.length > 0 ? measured : pods).toSorted((a, b) => waitOf(b) - waitOf(a));
  const waiting = explainPodsByKind(
    history,
    waitingPods(history).filter((pod) => own.has(pod)),
  );
  const uncreated = history.cluster.byWorkload.get(name)?.uncreated.value ?? 0;
  const showsSlowest = slowest && waiting.length === 0;
  const homes = new Set(live.flatMap(({ node, isDaemon }) => (isDaemon ? [] : (node ?? []))));
  const held = explainRemainingNodes(history, (node) => homes.has(node)).filter(isStuck);
  const summary = [
    `${subject} has ${plural(live.length - unbound, "pod")} on nodes, and ${unbound} waiting.`,
    showsSlowest &&
      `The pod that waited longest follows${measured.length === 0 && history.measuredFrom ? ", from before the measured time" : ""}.`,
    held.length > 0 && "Some of its nodes are stuck.",
  ];
  return [
    { subject, summary: summary.filter(Boolean).join(" "), reasons: [] },
    ...waiting,
    ...explainUncreated(history, uncreated),
    ...(showsSlowest ? [explainPod(history, slowest)] : []),
    ...held,
  ];
}
