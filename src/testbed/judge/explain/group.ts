import { mayDropBalancingFlags } from "../../../autoscaler/balancing.js";
import { formatMoney, plural, someOf } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import { standstillReasons } from "./cluster.js";
import { lasting, passing, saidOf } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";

export const liveNodes = ({ census }: History): NodeLife[] =>
  [...census.nodes.values()].filter(({ goneAt }) => goneAt === undefined);

export function sizeOf({ census }: History, id: string): number {
  return census.byGroup.get(id)?.nodes.value ?? 0;
}

/** What only the provider knows: what becomes of the instances that have no Node. */
function providerReasons(history: History, { id, behaviour, zoneCapacities = {} }: GroupFacts): Reason[] {
  const { booting = 0, neverRegister = 0, failed = {} } = history.instances[id] ?? {};
  const said = (code: string, message: string, fix?: string): Reason => ({
    by: "provider",
    code,
    message,
    fix,
    isLasting: fix !== undefined || undefined,
  });
  const reasons = Object.entries(failed).map(([code, count]) =>
    said("launch-failed", `${plural(count, "launch")} of ${id} failed with ${code}`),
  );
  if (booting > 0) reasons.push(said("booting", `${plural(booting, "instance")} of ${id} still booting`));
  const lastAt = history.neverRegisteredAt.get(id);
  // The backoff that they caused lasts for minutes after they are given up.
  const isFelt =
    lastAt !== undefined &&
    (history.now - lastAt < 60 * history.run.speed ||
      (history.status?.groups[id]?.backoff === "timeout" && Number(behaviour.neverRegisterRate) > 0));
  if (neverRegister > 0 || isFelt)
    reasons.push(
      said(
        "never-registers",
        `instances of ${id} never register, as its neverRegisterRate is ${Number(behaviour.neverRegisterRate)}`,
        "Lower that rate, or wait for --max-node-provision-time.",
      ),
    );
  if (typeof behaviour.capacity === "number" && sizeOf(history, id) + booting >= behaviour.capacity)
    reasons.push(
      said(
        "capacity",
        `${id} has used its simulated capacity of ${behaviour.capacity}, so further launches fail`,
      ),
    );
  for (const [zone, capacity] of Object.entries(zoneCapacities))
    if ((history.census.byZone.get(zone)?.nodes.value ?? 0) >= capacity)
      reasons.push(
        said(
          "zone-capacity",
          `zone ${zone} has used its simulated capacity of ${capacity}, so ${id} gets no node there`,
        ),
      );
  return reasons;
}

/** Why the group is not getting more nodes that pods can use. */
export function growthReasons(history: History, group: GroupFacts): Reason[] {
  const { id, max } = group;
  const reasons = providerReasons(history, group);
  const { backoff, isHealthy = true } = history.status?.groups[id] ?? {};
  if (backoff)
    reasons.push({
      by: "autoscaler",
      code: "backoff",
      message: `${id} is in backoff after ${backoff}`,
      fix: "Mend that cause, or add a group that can take over. A first backoff lasts --initial-node-group-backoff-duration.",
    });
  if (!isHealthy)
    reasons.push({
      by: "autoscaler",
      code: "unhealthy-group",
      message: `${id} has too many unready or missing nodes to be scaled up`,
      isLasting: true,
    });
  const { booting = 0, neverRegister = 0 } = history.instances[id] ?? {};
  if (sizeOf(history, id) + booting + neverRegister >= max)
    reasons.push(lasting("max-size", `${id} is at its max-count of ${max}`, "Raise it, or add a group."));

  const decisions = history.decisions.about(`group/${id}`);
  const ups = decisions.filter(({ kind }) => kind === "scale-up");
  if (
    history.neverRegisteredAt.has(id) &&
    ups.length > 1 &&
    !decisions.some(({ kind }) => kind === "backoff")
  ) {
    reasons.push(
      lasting(
        "no-backoff",
        `the autoscaler has tried ${id} ${ups.length} times with no backoff: it gives an instance up in the same loop in which the scale-up would time out, and takes that as finished`,
        "Give the group a listDelay above the scan interval, as a real cloud has.",
      ),
    );
  }
  const held = liveNodes(history).filter((node) => node.group === id);
  const count = (test: (node: NodeLife) => unknown): string | undefined => {
    const matches = held.filter(test).length;
    return matches > 0 ? `${plural(matches, "node")} of ${id}` : undefined;
  };
  const [neverReady, unready, tainted] = [
    count(({ marks }) => marks[keys.readyAt] === "never"),
    count(({ isReady, marks }) => !isReady && marks[keys.readyAt] !== "never"),
    count(({ marks }) => marks[keys.liftAt]),
  ];
  if (neverReady)
    reasons.push({
      ...lasting(
        "never-ready",
        `${neverReady} will never be Ready`,
        "Lower its neverReadyRate, or wait for --scale-down-unready-time.",
      ),
      by: "provider",
    });
  if (unready) reasons.push(passing("not-ready", `${unready} not Ready yet`));
  if (tainted)
    reasons.push({
      by: "provider",
      code: "startup-taint",
      message: `${tainted} with a start-up taint that is yet to lift`,
    });
  return reasons;
}

const neverCompared =
  /^(kubernetes\.io\/hostname|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|kops\.k8s\.io\/instancegroup|beta\.kubernetes\.io\/fluentd-ds-ready)$/;

function balanceReasons(history: History, group: GroupFacts): Reason[] {
  const { flags } = history.tuning;
  const amounts = ({ allocatable }: GroupFacts): string =>
    JSON.stringify(Object.entries(allocatable).sort(([a], [b]) => a.localeCompare(b)));
  const twins = [...history.census.groups.values()].filter(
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

function choiceReason({ tuning, census, troubles }: History, { id, pricePerHour }: GroupFacts): Reason {
  const expander = tuning.flags.text("expander") || "least-waste";
  const cheaper = [...census.groups.values()]
    .filter((other) => other.pricePerHour < pricePerHour)
    .map((other) => other.id);
  const rules: Record<string, string> = {
    random: "picks any of them",
    "least-waste": "picks the one that leaves the least CPU and memory idle, and any of those that tie",
    "most-pods": "picks the one that takes the most pods",
    "least-nodes": "picks the one that needs the fewest nodes",
    priority: troubles.rejectedPriorities
      ? "prefers none, as it rejected its ConfigMap"
      : "picks the one with the highest priority",
    price: `weighs price against node size; ${id} costs ${formatMoney(pricePerHour)} an hour, and ${cheaper.length > 0 ? `the cheaper groups are ${someOf(cheaper)}` : "none is cheaper"}`,
  };
  const rule = expander
    .split(",")
    .map((name) => `${name} ${rules[name] ?? "decides"}`)
    .join("; then ");
  return passing(
    "expander",
    `among the groups that fit a pod and are neither full nor in backoff, the expander ${rule}`,
  );
}

export function explainGroup(history: History, group: GroupFacts): Explanation {
  const { id, min, max, behaviour } = group;
  const size = sizeOf(history, id);
  const reasons = [
    ...saidOf(history, `group/${id}`),
    ...standstillReasons(history),
    ...growthReasons(history, group),
  ];
  if (min > 0 && size === min)
    reasons.push(
      passing(
        "min-size",
        `it is at its min-count of ${min}${behaviour.topUp === false ? "" : ", which the provider keeps it at unless it has topUp: false"}`,
      ),
    );
  if (size < min && behaviour.topUp === false)
    reasons.push(
      passing(
        "below-minimum",
        `it is below its min-count of ${min}, and has topUp: false`,
        "The autoscaler fills it only with --enforce-node-group-min-size.",
      ),
    );
  if (history.run.hasAutoscaler) {
    const first = history.decisions.about(`group/${id}`).find(({ kind }) => kind === "scale-up");
    const failedBefore = history.decisions.entries.filter(
      (each) => each.kind === "failure" && first && history.decisions.fallbackAfter(each) === first,
    );
    if (failedBefore.length > 0)
      reasons.push(
        passing(
          "fallback",
          `it was first chosen after ${someOf([...new Set(failedBefore.map((each) => each.group ?? ""))])} had failed for the same pods`,
        ),
      );
    if (history.census.groups.size > 1)
      reasons.push(choiceReason(history, group), ...balanceReasons(history, group));
  }
  return {
    subject: `group/${id}`,
    summary: `Group ${id} has ${plural(size, "node")}, of ${min} to ${max}.`,
    reasons,
  };
}
