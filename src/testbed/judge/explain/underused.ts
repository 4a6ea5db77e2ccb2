import { formatTime, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { EventOf, GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import { tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { refusalOf, sharedBudgetReasons } from "./budgets.js";
import { blockersOf } from "./drain.js";
import { lasting, passing, when } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { failedRemovalReason, failedScaleDownReason } from "./failed-removal.js";
import { holders } from "./holders.js";
import { certainObstacles, crowdingReason, likelyObstacle } from "./moves.js";
import type { Planner } from "./planner.js";
import { cooldownReason, lastHurdles } from "./timers.js";
import { uncheckedRules } from "./unchecked-rules.js";

/** Blocks that only the autoscaler checks, with their fixes. */
const toldOnly: Record<string, string> = {
  "min-replica-count": "Add replicas, or lower --min-replica-count.",
  "controller-not-found": "Delete the pod, or restore its controller.",
  blocked: "Act on what the autoscaler says.",
};

/** The autoscaler's words for a node with a pod that it may not evict. */
const blocks = /budget|controller|evict|storage|system|replica|blocked/;

/** A node with one of these causes is needed, so mending what else keeps it saves nothing. */
export const lackOfRoom = new Set(["no-place-to-move", "no-room-together"]);

const rankOf = ({ code }: Reason): number =>
  code in holders ? Object.keys(holders).indexOf(code) : Infinity;

/** Returns one reason of each kind, and of each budget. The autoscaler meets them in no fixed order, so we give them one. */
const distinct = (found: Reason[]): Reason[] =>
  [...new Map(found.map((reason) => [`${reason.code} ${reason.holders?.join()}`, reason])).values()].sort(
    (a, b) => rankOf(a) - rankOf(b) || 0,
  );

/** Returns the reasons as mere mentions, for a node that something else keeps. */
export const asides = (found: Reason[]): Reason[] =>
  distinct(found).map(({ by, code, message }) => ({ by, code, message: `besides, ${message}` }));

function weighed(history: History, found: Reason[], tenants: PodLife[]): Reason[] {
  const kinds = distinct(found);
  const needed = kinds.find(({ code }) => lackOfRoom.has(code));
  if (needed) return [needed, ...asides(kinds.filter(({ code }) => !lackOfRoom.has(code)))];
  const lastingKinds = kinds.filter(({ isLasting }) => isLasting);
  const [rule] = tenants.flatMap((pod) =>
    uncheckedRules(history, pod).flatMap(({ code, text }) =>
      code === "volume-limit" ? [] : `the ${text} of ${pod.id}`,
    ),
  );
  const caveats = rule
    ? [passing("unknown", `whether it can go after that is not known, as we do not check ${rule}`)]
    : [];
  return [...(lastingKinds.length > 0 ? lastingKinds : kinds), ...caveats];
}

/** What makes a removal fail once the autoscaler has decided on it. */
export function removalFailures(history: History, node: NodeLife): Reason[] {
  const failure = failedRemovalReason(history, node);
  const refusals = tenantsOf(node).flatMap((pod) => refusalOf(history, pod, failure !== undefined) ?? []);
  return refusals.length > 0 || !failure ? refusals : [failure];
}

/** Says why the autoscaler has no verdict on a node that nothing keeps now, if that is known. */
function unjudgedReason(
  history: History,
  word: EventOf<"note"> | undefined,
  { unneeded }: Planner,
): Reason | undefined {
  const {
    now,
    run,
    tuning: { flags },
  } = history;
  const left = (word?.at ?? 0) + flags.seconds("unremovable-node-recheck-timeout") - now;
  if (word && blocks.test(word.reason) && left > -3 * flags.seconds("scan-interval"))
    return passing(
      "recently-unremovable",
      `what blocked its drain ${when(word.at)} no longer does, but the autoscaler looks at it again only ${left > 0 ? `in ${formatTime(left)}` : "in its next loop"}`,
      "See --unremovable-node-recheck-timeout.",
    );
  // The autoscaler's limit on unneeded nodes is never lower than this.
  if (run.hasLog && !word && unneeded.size >= 2 * flags.number("max-scale-down-parallelism"))
    return passing(
      "queued",
      `the autoscaler has not tried it yet, as it has found ${plural(unneeded.size, "unneeded node")} and looks for only so many at a time`,
      "See --max-scale-down-parallelism.",
    );
  return undefined;
}

/**
 * For a node that is underused, or would be but for the `known` reasons. A timer is named only once the autoscaler calls
 * the node unneeded, or it is empty.
 */
export function drainReasons(
  history: History,
  node: NodeLife,
  group: GroupFacts,
  planner: Planner,
  known: Reason[],
): Reason[] {
  const {
    now,
    statements: { notes },
    tuning: { flags },
  } = history;
  const tenants = tenantsOf(node);
  const word = notes.get(`node/${node.name}`)?.get("autoscaler");
  const unplaced = word?.reason === "no-place-to-move" ? word : undefined;
  const isUnneeded = planner.unneeded.has(node);
  // The pod that the autoscaler named speaks for its kind.
  const isNamed = ({ id }: PodLife): number =>
    Number(word?.message.endsWith(id.replace(/.*\//, "")) === true);
  const blockers = tenants
    .toSorted((a, b) => isNamed(a) - isNamed(b))
    .flatMap((pod) => blockersOf(history, pod));
  const found =
    word && isUnneeded
      ? blockers.filter(({ code }) => code === "on-completion")
      : [...known, ...blockers, ...certainObstacles(history, node, planner.findRoom)];
  const crowding = unplaced && crowdingReason(node, planner, true);
  if (crowding) found.push(crowding);
  if (!isUnneeded && !unplaced) found.push(...sharedBudgetReasons(history, node, group, planner));
  if (node.marks[keys.scaleDownDisabled] === "true")
    found.unshift(
      lasting("scale-down-disabled", `it is annotated ${keys.scaleDownDisabled}`, "Remove the annotation."),
    );
  const fix = tenants.length > 0 && toldOnly[word?.reason ?? ""];
  if (word && fix) found.push({ ...lasting(word.reason, word.message, fix), by: "autoscaler" });
  const failures = removalFailures(history, node);
  found.push(...failures.filter(({ isLasting }) => isLasting));
  if (found.length > 0) return weighed(history, found, tenants);
  if (isUnneeded || tenants.length === 0) {
    // The node's timers have run out once already.
    const failure = failures[0] ?? failedScaleDownReason(history, node);
    if (failure) return [failure, cooldownReason(history, group.id) ?? []].flat();
    return lastHurdles(history, node, group, unplaced !== undefined || blocks.test(word?.reason ?? ""));
  }
  const settledAt = Math.max(
    ...tenants.map(({ boundAt = now }) => boundAt),
    now > 0 ? node.changedAt : -Infinity,
  );
  // Without its log, the only sign is the taint, which it does not set during a cooldown.
  const isOverdue =
    !word &&
    now - settledAt >
      flags.seconds("unremovable-node-recheck-timeout") + 3 * flags.seconds("scan-interval") &&
    flags.number("max-bulk-soft-taint-count") > 0 &&
    !cooldownReason(history, group.id);
  const reason =
    unjudgedReason(history, word, planner) ??
    crowdingReason(node, planner, false) ??
    likelyObstacle(history, node, planner, { unplaced, isOverdue });
  return [{ ...reason, isUnjudged: true }];
}
