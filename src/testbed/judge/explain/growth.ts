import { allOf, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { lackedBy } from "./late-resources.js";

export const liveNodes = ({ cluster }: History): NodeLife[] =>
  [...cluster.nodes.values()].filter(({ goneAt }) => goneAt === undefined);

export function sizeOf({ cluster }: History, id: string): number {
  return cluster.byGroup.get(id)?.nodes.value ?? 0;
}

export const isZoneFull = ({ cluster }: History, { zoneCapacities = {} }: GroupFacts, zone = ""): boolean =>
  (cluster.byZone.get(zone)?.nodes.value ?? 0) >= (zoneCapacities[zone] ?? Infinity);

/** What only the provider knows: what becomes of the instances that have no Node. */
function providerReasons(history: History, group: GroupFacts): Reason[] {
  const { id, behaviour, zoneCapacities = {} } = group;
  const { booting = 0, neverRegister = 0, failed = {} } = history.cloud.instances[id] ?? {};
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
  const lastAt = history.cloud.neverRegisteredAt.get(id);
  // The backoff that they caused lasts for minutes after they are given up.
  const isFelt =
    lastAt !== undefined &&
    (history.now - lastAt < 60 * history.run.speed ||
      (history.statements.status?.groups[id]?.backoff === "timeout" &&
        Number(behaviour.neverRegisterRate) > 0));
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
        `${id} is out of capacity (simulated limit: ${plural(behaviour.capacity, "node")}), so further launches fail`,
      ),
    );
  for (const [zone, capacity] of Object.entries(zoneCapacities))
    if (isZoneFull(history, group, zone))
      reasons.push(
        said(
          "zone-capacity",
          `zone ${zone} is out of capacity (simulated limit: ${plural(capacity, "node")}), so ${id} gets no node there`,
        ),
      );
  return reasons;
}

/** Why the group is not getting more nodes that pods can use. */
export function growthReasons(history: History, group: GroupFacts): Reason[] {
  const { id, max } = group;
  const reasons = providerReasons(history, group);
  const { backoff, isHealthy = true } = history.statements.status?.groups[id] ?? {};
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
      fix: "Mend or remove those nodes. See --ok-total-unready-count and --max-total-unready-percentage.",
      isLasting: true,
    });
  const { booting = 0, neverRegister = 0 } = history.cloud.instances[id] ?? {};
  if (sizeOf(history, id) + booting + neverRegister >= max)
    reasons.push(lasting("max-size", `${id} is at its max-count of ${max}`, "Raise it, or add a group."));

  const decisions = history.decisions.about(`group/${id}`);
  const ups = decisions.filter(({ kind }) => kind === "scale-up");
  if (
    history.cloud.neverRegisteredAt.has(id) &&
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
  const neverReady = count(({ marks }) => marks[keys.readyAt] === "never");
  const unready = count(({ isReady, marks }) => !isReady && marks[keys.readyAt] !== "never");
  const tainted = count(({ marks }) => marks[keys.liftAt]);
  const late = count((node) => lackedBy(node, history.now).length > 0);
  if (late) {
    const names = [...new Set(held.flatMap((node) => lackedBy(node, history.now)))];
    reasons.push({ by: "provider", code: "resource-delay", message: `${late} yet to offer ${allOf(names)}` });
  }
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
