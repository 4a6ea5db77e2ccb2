import { groupBy } from "../../../base/order.js";
import { formatMoney, plural, someOf } from "../../../base/wording.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { passedOverReason, templateInUse } from "./advertised.js";
import { balanceReasons } from "./balance.js";
import { standstillReasons } from "./cluster.js";
import { passing, saidOf } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { createFallbackFinder } from "./fallback.js";
import { growthReasons, sizeOf } from "./growth.js";
import { needlessReasons, needlessScaleUps } from "./needless.js";
import { fitsNodes } from "./new-node.js";

function choiceReason({ tuning, cluster, troubles }: History, { id, pricePerHour }: GroupFacts): Reason {
  const expander = tuning.flags.text("expander") || "least-waste";
  const cheaper = [...cluster.groups.values()]
    .filter((other) => other.pricePerHour < pricePerHour)
    .map((other) => other.id);
  const rules: Record<string, string> = {
    random: "picks any of them",
    "least-waste": "picks the one that leaves the least CPU and memory idle, and breaks ties at random",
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

/** Returns one waiting pod of each shape. */
function waitingKinds({ cluster }: History): PodLife[] {
  const waiting = [...cluster.pods.values()].filter(
    ({ node, endedAt, isDaemon }) => !node && endedAt === undefined && !isDaemon,
  );
  return [...groupBy(waiting, (pod) => pod.shape).values()].map(([first]) => first);
}

/** Tells of the first waiting pod for which the autoscaler passes the group over. */
function passedOverReasons(history: History, group: GroupFacts): Reason[] {
  if (!templateInUse(history, group)) return [];
  for (const { id, shape } of waitingKinds(history)) {
    const reason = fitsNodes(history, shape, group) && passedOverReason(history, shape, group);
    if (reason) return [{ ...reason, message: `${id} waits: ${reason.message}` }];
  }
  return [];
}

export function explainGroup(
  history: History,
  group: GroupFacts,
  findFallback = createFallbackFinder(history),
): Explanation {
  const { id, min, max, behaviour } = group;
  const size = sizeOf(history, id);
  const needless = needlessScaleUps(history, id);
  // A higher maximum helps only pods that wait, and would buy more of any extra nodes.
  const needsRoom = (): boolean =>
    needless.length === 0 && waitingKinds(history).some(({ shape }) => fitsNodes(history, shape, group));
  const reasons = [
    ...saidOf(history, `group/${id}`),
    ...needlessReasons(needless),
    ...standstillReasons(history),
    ...passedOverReasons(history, group),
    ...growthReasons(history, group).map((reason) =>
      reason.code === "max-size" && !needsRoom() ? passing(reason.code, reason.message) : reason,
    ),
  ];
  if (min > 0 && size === min)
    reasons.push(
      passing(
        "min-size",
        `it is at its min-count of ${min}${behaviour.topUp === false ? "" : ", so the autoscaler will not shrink it. The provider also adds nodes to reach that minimum, unless the group has topUp: false"}`,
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
      (each) => each.kind === "failure" && first && each.at <= first.at && findFallback(each).includes(first),
    );
    if (failedBefore.length > 0)
      reasons.push(
        passing(
          "fallback",
          `it was chosen only after ${someOf([...new Set(failedBefore.map((each) => each.group ?? ""))])} had failed for the same pods`,
        ),
      );
    if (history.cluster.groups.size > 1)
      reasons.push(choiceReason(history, group), ...balanceReasons(history, group));
  }
  return {
    subject: `group/${id}`,
    summary: `Group ${id} has ${plural(size, "node")}, of ${min} to ${max}.`,
    reasons,
  };
}
