import { allOf, formatMoney, hoursPerMonth, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { GroupFacts } from "../../record/events.js";
import { optionsOf, settingFor } from "../history/group-options.js";
import type { History } from "../history/history.js";
import { isBeingRemoved } from "../history/removals.js";
import { tenantsOf } from "../history/tally.js";
import type { NodeLife } from "../history/tally.js";
import { busyResourceOf } from "../history/utilisation.js";
import type { Busy } from "../history/utilisation.js";
import { standstillReasons } from "./cluster.js";
import { blockersOf } from "./drain.js";
import { causeOf, holdersOf, lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { sizeOf } from "./growth.js";
import { lackedBy } from "./late-resources.js";
import { createPlanner } from "./planner.js";
import type { Planner } from "./planner.js";
import { asides, drainReasons, removalFailures } from "./underused.js";

const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** A group's own option goes over the flag. */
const daemonsSwitchOf = (group: GroupFacts): string =>
  optionsOf(group).ignoreDaemonSetsUtilization === false
    ? `ignoreDaemonSetsUtilization: true in the autoscalingOptions of ${group.id}`
    : "--ignore-daemonsets-utilization";

const describeThreshold = (threshold: number): string =>
  `only nodes under ${percent(threshold)} are considered for scale-down`;

function busyReason(
  group: GroupFacts,
  { share, resource, threshold, flag, shareWithoutDaemons }: Busy,
): Reason {
  const other =
    shareWithoutDaemons === undefined
      ? ""
      : ` With ${daemonsSwitchOf(group)} it would count as ${percent(shareWithoutDaemons)}.`;
  return passing(
    "utilisation",
    `${percent(share)} of its ${resource} is requested, and ${describeThreshold(threshold)}`,
    `See ${settingFor(flag, group)}.${other}`,
  );
}

function daemonsReason(node: NodeLife, group: GroupFacts, { resource, threshold }: Busy): Reason {
  const share = (node.daemonRequested[resource] ?? 0) / (node.allocatable[resource] ?? 0);
  return lasting(
    "daemonset-utilisation",
    `DaemonSets alone request ${percent(share)} of its ${resource}, and ${describeThreshold(threshold)}, so it stays even with no other pod`,
    `Use ${daemonsSwitchOf(group)}, or larger nodes.`,
  );
}

/** The autoscaler's checks, up to the first that holds. */
function keepingReasons(history: History, node: NodeLife, group: GroupFacts, planner: Planner): Reason[] {
  const { flags } = history.tuning;
  if (isBeingRemoved(node))
    return [
      ...removalFailures(history, node),
      passing(
        "being-deleted",
        `it is being drained or deleted${group.behaviour.deleteDelay ? ", which takes its group's deleteDelay" : ""}`,
      ),
    ];
  if (node.taints.includes(keys.noticeTaint))
    return [{ by: "provider", code: "interruption", message: "it has had notice of an interruption" }];
  const busy = busyResourceOf(node, group, history.tuning);
  if (sizeOf(history, group.id) <= group.min) {
    const held = {
      ...passing("min-size", `${group.id} is at its min-count of ${group.min}`),
      holders: [group.id],
    };
    // A lower minimum would not free a busy node.
    if (busy && !busy.isByDaemons) return [busyReason(group, busy), held];
    const blockers = tenantsOf(node).flatMap((pod) => blockersOf(history, pod));
    return [
      { ...held, fix: "A lower minimum may free the node." },
      ...asides([
        ...(busy ? [daemonsReason(node, group, busy)] : []),
        ...blockers.filter(({ isLasting }) => isLasting),
      ]),
    ];
  }
  const standstill = standstillReasons(history);
  if (standstill.length > 0) return standstill;
  if (!flags.isOn("scale-down-enabled")) return [passing("scale-down-off", "--scale-down-enabled is false")];
  if (!node.isReady && !flags.isOn("scale-down-unready-enabled"))
    return [
      lasting(
        "unready-disabled",
        "it is not Ready, and --scale-down-unready-enabled is false",
        "Turn that on.",
      ),
    ];
  if (busy && !busy.isByDaemons) return [busyReason(group, busy)];
  return drainReasons(history, node, group, planner, busy ? [daemonsReason(node, group, busy)] : []);
}

export function explainNode(history: History, node: NodeLife, planner = createPlanner(history)): Explanation {
  const { name, goneAt, bornAt, tenants, marks } = node;
  const subject = `node/${name}`;
  const said = saidOf(history, subject);
  if (goneAt !== undefined) {
    const cause = node.wasInterrupted
      ? [{ by: "provider", code: "interruption", message: "it was interrupted" } satisfies Reason]
      : [];
    return {
      subject,
      summary: `Node ${name} came ${when(bornAt)}, and went ${when(goneAt)}.`,
      reasons: [...said, ...cause],
    };
  }
  const group = history.cluster.groups.get(node.group ?? "");
  const own: Reason[] = [];
  if (marks[keys.readyAt])
    own.push({
      by: "provider",
      code: "held-unready",
      message:
        marks[keys.readyAt] === "never"
          ? "it will never be Ready, by its group's neverReadyRate"
          : "its readyDelay is not over",
    });
  if (marks[keys.liftAt])
    own.push({ by: "provider", code: "startup-taint", message: "a start-up taint is yet to lift" });
  if (marks[keys.lateResources])
    own.push({
      by: "provider",
      code: "resource-delay",
      message: `it offers no ${allOf(lackedBy(node, history.now))} until its resourceDelay is over`,
    });
  if (marks[keys.unequipped])
    own.push({
      by: "provider",
      code: "unequipped",
      message: "its ResourceSlices are not made yet; if this lasts, the provider's log says why",
    });
  const inferred = group
    ? keepingReasons(history, node, group, planner)
    : [passing("not-autoscaled", "it is in no group that can scale, so the autoscaler leaves it alone")];
  const costPerMonth = node.pricePerHour * hoursPerMonth;
  const isGuessed = history.cluster.guessedTypeOf(node) === undefined ? undefined : true;
  // The autoscaler says nothing of a busy node, so its last word on one can be from before that.
  const isOutdated = ({ code }: Reason): boolean =>
    code === "unneeded"
      ? !planner.unneeded.has(node) && !isBeingRemoved(node)
      : code === "min-size" && !inferred.some((each) => each.code === code);
  const cause = causeOf({ reasons: inferred });
  const holders = holdersOf(inferred.filter(({ code }) => code === cause?.code));
  return {
    subject,
    summary: `Node ${name} is still here, with ${plural(tenants, "pod")}${group ? `, and costs ${formatMoney(costPerMonth, isGuessed)} a month` : ""}.`,
    reasons: [
      ...said.filter(
        (each) => !isOutdated(each) && !inferred.some(({ message }) => message === each.message),
      ),
      ...own,
      ...inferred,
    ],
    nodes: [
      {
        name,
        group: node.group,
        costPerMonth,
        isGuessed,
        why: inferred.map(({ message }) => message).join("; "),
        holders: holders.length > 0 ? holders : undefined,
      },
    ],
  };
}
