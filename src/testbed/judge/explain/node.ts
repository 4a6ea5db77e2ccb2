import { allOf, formatMoney, hoursPerMonth, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import { isBeingRemoved } from "../history/removals.js";
import { candidateTaint, tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { busyResourceOf } from "../history/utilisation.js";
import { standstillReasons } from "./cluster.js";
import { blockerOf, refusalOf } from "./drain.js";
import { lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { failedRemovalReason, failedScaleDownReason } from "./failed-removal.js";
import { uncheckedRules } from "./fit.js";
import { sizeOf } from "./growth.js";
import { lackedBy } from "./late-resources.js";
import { certainObstacles, likelyObstacle } from "./moves.js";
import { createRoomFinder } from "./room.js";
import type { RoomFinder } from "./room.js";
import { cooldownReason, lastHurdles } from "./timers.js";

const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** Blocks that only the autoscaler checks, with their fixes. */
const toldOnly: Record<string, string> = {
  "min-replica-count": "Add replicas, or lower --min-replica-count.",
  "controller-not-found": "Delete the pod, or restore its controller.",
  blocked: "Act on what the autoscaler says.",
};

/** Returns one reason of each kind. A node whose pods have no room elsewhere is needed, so mending what else keeps it saves nothing. */
function weighed(found: Reason[], tenants: PodLife[]): Reason[] {
  const kinds = [...new Map(found.map((reason) => [reason.code, reason])).values()];
  const needed = kinds.find(({ code }) => code === "no-place-to-move");
  if (needed)
    return [
      needed,
      ...kinds
        .filter((each) => each !== needed)
        .map(({ by, code, message }) => ({ by, code, message: `besides, ${message}` })),
    ];
  if (kinds.some(({ isLasting }) => isLasting)) return kinds.filter(({ isLasting }) => isLasting);
  const rules = tenants.flatMap(({ id, shape }) =>
    uncheckedRules(shape).map(({ text }) => `for ${id} its ${text}`),
  );
  return rules[0]
    ? [
        ...kinds,
        passing("unknown", `whether it can go after that is not known, as we do not check ${rules[0]}`),
      ]
    : kinds;
}

/** What makes a removal fail once the autoscaler has decided on it. */
function removalFailures(history: History, node: NodeLife): Reason[] {
  const [refusal] = tenantsOf(node).flatMap((pod) => refusalOf(history, pod) ?? []);
  return [refusal ?? failedRemovalReason(history, node) ?? []].flat();
}

/** For a node that is underused. A timer is named only once the autoscaler calls the node unneeded, or it is empty. */
function drainReasons(history: History, node: NodeLife, group: GroupFacts, findRoom: RoomFinder): Reason[] {
  const {
    now,
    run,
    statements: { notes },
    tuning: { flags },
  } = history;
  const tenants = tenantsOf(node);
  const word = notes.get(`node/${node.name}`)?.get("autoscaler");
  const loop = flags.seconds("scan-interval");
  // The autoscaler says so in every loop, and the run keeps that line once in 30 s.
  const isUnneeded = word
    ? word.reason === "unneeded" && history.metrics.ageOf(word.at, now) < 60 * run.speed + 2 * loop
    : node.taints.includes(candidateTaint);
  // The pod that the autoscaler named speaks for its kind.
  const isNamed = ({ id }: PodLife): number =>
    Number(word?.message.endsWith(id.replace(/.*\//, "")) === true);
  const blockers = tenants
    .toSorted((a, b) => isNamed(a) - isNamed(b))
    .flatMap((pod) => blockerOf(history, pod) ?? []);
  const found =
    word && isUnneeded
      ? blockers.filter(({ code }) => code === "on-completion")
      : [...blockers, ...certainObstacles(node, findRoom)];
  if (node.marks[keys.scaleDownDisabled] === "true")
    found.unshift(
      lasting("scale-down-disabled", `it is annotated ${keys.scaleDownDisabled}`, "Remove the annotation."),
    );
  const fix = tenants.length > 0 && toldOnly[word?.reason ?? ""];
  if (word && fix) found.push({ ...lasting(word.reason, word.message, fix), by: "autoscaler" });
  const failures = removalFailures(history, node);
  found.push(...failures.filter(({ isLasting }) => isLasting));
  if (found.length > 0) return weighed(found, tenants);
  if (isUnneeded || tenants.length === 0) {
    // The node's timers have run out once already.
    const failure = failures[0] ?? failedScaleDownReason(history, node);
    if (failure) return [failure, cooldownReason(history, group.id) ?? []].flat();
    const wasBlocked = /budget|controller|evict|storage|system|replica|place|blocked/.test(
      word?.reason ?? "",
    );
    return lastHurdles(history, node, group, wasBlocked);
  }
  const settledAt = Math.max(
    ...tenants.map(({ boundAt = now }) => boundAt),
    now > 0 ? node.changedAt : -Infinity,
  );
  // Without its log, the only sign is the taint, which it does not set during a cooldown.
  const isOverdue =
    !word &&
    now - settledAt > flags.seconds("unremovable-node-recheck-timeout") + 3 * loop &&
    flags.number("max-bulk-soft-taint-count") > 0 &&
    !cooldownReason(history, group.id);
  const unplaced = word?.reason === "no-place-to-move" ? word : undefined;
  return [{ ...likelyObstacle(history, node, findRoom, { unplaced, isOverdue }), isUnjudged: true }];
}

/** The autoscaler's checks, up to the first that holds. */
function keepingReasons(history: History, node: NodeLife, group: GroupFacts, findRoom: RoomFinder): Reason[] {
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
  if (sizeOf(history, group.id) <= group.min)
    return [
      passing(
        "min-size",
        `${group.id} is at its min-count of ${group.min}`,
        group.behaviour.topUp === false
          ? undefined
          : "The provider itself keeps it there, unless the group has topUp: false.",
      ),
    ];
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
  const busy = busyResourceOf(node, group, history.tuning);
  if (!busy) return drainReasons(history, node, group, findRoom);
  return [
    passing(
      "utilisation",
      `${percent(busy.share)} of its ${busy.resource} is requested, and only a node under ${percent(busy.threshold)} is looked at`,
      `See --${busy.flag}.`,
    ),
  ];
}

export function explainNode(
  history: History,
  node: NodeLife,
  findRoom = createRoomFinder(history),
): Explanation {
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
    ? keepingReasons(history, node, group, findRoom)
    : [passing("not-autoscaled", "it is in no group that can scale, so the autoscaler leaves it alone")];
  const costPerMonth = node.pricePerHour * hoursPerMonth;
  const isGuessed = history.cluster.guessedTypeOf(node) === undefined ? undefined : true;
  return {
    subject,
    summary: `Node ${name} is still here, with ${plural(tenants, "pod")}${group ? `, and costs ${formatMoney(costPerMonth, isGuessed)} a month` : ""}.`,
    reasons: [
      ...said.filter((each) => !inferred.some(({ message }) => message === each.message)),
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
      },
    ],
  };
}
