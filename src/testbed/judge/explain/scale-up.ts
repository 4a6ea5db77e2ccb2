import { sumOf } from "../../../base/sum.js";
import { allOf, plural, someOf } from "../../../base/wording.js";
import { noDevicesFromZero } from "../../../cloud/config/autoscaler-fit.js";
import { keys } from "../../../cloud/config/keys.js";
import type { Taint } from "../../../kube/node.js";
import type { EventOf, GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { passedOverReason } from "./advertised.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { tolerates } from "./fit.js";
import type { Misfit } from "./fit.js";
import { growthReasons, liveNodes, sizeOf } from "./growth.js";
import { lateModelReason } from "./late-resources.js";
import { isForStartUp, misfitsByOffering } from "./new-node.js";
import { uncheckedRules } from "./unchecked-rules.js";

/** How a new node of one group would do for a pod. */
interface Trial {
  group: GroupFacts;
  /** What keeps the pod off each of the group's offerings. */
  offerings: Misfit[][];
  /** The reasons of the offering that comes nearest to fitting. */
  misfits: Misfit[];
  turnDown: EventOf<"turned-down"> | undefined;
  /** Why the autoscaler takes the group's nodes to be other than they are. */
  mistake: Reason | undefined;
}

const mostShown = 3;
const mostAsked = 10;

const isLifted = ({ behaviour }: GroupFacts, { key }: Taint): boolean =>
  ((behaviour.startupTaints ?? []) as Taint[]).some((each) => each.key === key);
const distanceOf = (misfits: Misfit[]): number => sumOf(misfits, ({ distance }) => distance);

/** The nearest group first. */
function trialsOf(history: History, { id, shape }: PodLife): Trial[] {
  const { cluster, statements } = history;
  const trials = [...cluster.groups.values()].map((group): Trial => {
    const offerings = misfitsByOffering(history, shape, group);
    const [misfits = []] = offerings.toSorted((a, b) => distanceOf(a) - distanceOf(b));
    const said = statements.turnDowns.get(shape)?.get(group.id);
    const tried = cluster.pods.get(said?.pod ?? "");
    // What it said of a like pod holds for as long as that one waits.
    const holds = said?.pod === id || (tried?.node === undefined && tried?.endedAt === undefined);
    const turnDown = holds ? said : undefined;
    const mistake =
      misfits.length > 0
        ? undefined
        : (passedOverReason(history, shape, group) ?? (turnDown && lateModelReason(history, shape, group)));
    return { group, offerings, misfits, turnDown, mistake };
  });
  return trials.sort((a, b) => distanceOf(a.misfits) - distanceOf(b.misfits));
}

/** By its requests, selectors and tolerations. */
export const groupsFitting = (history: History, pod: PodLife): string[] =>
  trialsOf(history, pod).flatMap(({ group, misfits }) => (misfits.length === 0 ? group.id : []));

const wordsOn = ({ turnDown }: Trial): Reason[] =>
  turnDown
    ? [
        {
          by: "autoscaler",
          code: "turned-down",
          message: `a new node of ${turnDown.group} would not take it: ${turnDown.message}`,
          at: turnDown.at,
        },
      ]
    : [];

function noGroupReasons(trials: Trial[]): Reason[] {
  const shown = trials.slice(0, mostShown);
  const lines = shown.map(
    ({ group, misfits, turnDown }) =>
      `${group.id}: ${misfits.map(({ text }) => text).join(", and ") || turnDown?.message}`,
  );
  if (trials.length > mostShown)
    lines.push(`and ${plural(trials.length - mostShown, "more group")}, none of them nearer`);
  return [
    ...shown.flatMap(wordsOn).slice(0, 1),
    lasting(
      "fits-no-group",
      `it fits no group. ${lines.join("; ")}`,
      shown[0]?.misfits.length === 0
        ? "Loosen the rule that the autoscaler names, or add a group in which it can hold."
        : "Change what the pods ask for, or add a template that fits them.",
    ),
  ];
}

/** Why a group that fits the pod may not serve it. */
function servingReasons(history: History, shape: PodShape, { group, offerings, mistake }: Trial): Reason[] {
  const own = [...(mistake ? [mistake] : []), ...growthReasons(history, group)];
  for (const { key } of group.taints.filter(
    (taint) => isForStartUp(history, taint) && !tolerates(shape, taint) && !isLifted(group, taint),
  ))
    own.push(
      lasting(
        "taint-never-lifted",
        `the nodes of ${group.id} have the start-up taint ${key}, and nothing lifts it`,
        "List it in the group's startupTaints, with a delay.",
      ),
    );
  const unfit = offerings.filter((each) => each.length > 0);
  if (unfit.length > 0)
    own.push(
      lasting(
        "mixed-group",
        `only ${offerings.length - unfit.length} of the ${offerings.length} offerings of ${group.id} fit it (${unfit[0]?.[0]?.text}); the autoscaler plans with one node of the group, and the cloud picks what comes`,
        "Give each zone or type that pods depend on a group of its own.",
      ),
    );
  if (shape.hasDeviceClaims && !group.hasDevices)
    own.push(
      lasting(
        "no-devices",
        `${group.id} has no devices for its claim`,
        "Add a ResourceSlice to its template.",
      ),
    );
  else if (shape.hasDeviceClaims && sizeOf(history, group.id) === 0)
    own.push(
      lasting(
        "dra-from-zero",
        `${group.id} has no node, and ${noDevicesFromZero}`,
        "Give it a min-count of 1.",
      ),
    );
  return own;
}

function undecidedReason(history: History, pod: PodLife, fitting: Trial[]): Reason {
  const { id, shape } = pod;
  const groups = someOf(fitting.map(({ group }) => group.id));
  const last = history.decisions.about(`pod/${id}`).at(-1);
  if (last?.kind !== "refusal")
    return passing(
      "fits",
      `by its requests, selectors and tolerations it fits ${groups}; nothing else was checked`,
    );
  const rules = uncheckedRules(history, pod).map(({ text }) => `its ${text}`);
  if (shape.antiAffinity) rules.push("its required anti-affinity");
  return passing(
    "unknown",
    `why it was refused is not known beyond the autoscaler's words, as nothing that we check rules out ${groups}. We do not check ${allOf([...rules, "limits on the whole cluster"], "disjunction")}`,
  );
}

/** Why no new node comes for a pod. With `isHeldBack`, the autoscaler turns it down everywhere for a reason of the pod's own. */
export function scaleUpReasons(history: History, pod: PodLife, isHeldBack: boolean): Reason[] {
  const { shape } = pod;
  const lacksToleration = [...history.cluster.groups.values()].some(({ taints }) =>
    taints.some((taint) => taint.key === keys.providerTaint && !tolerates(shape, taint)),
  );
  const trials = trialsOf(history, pod).map((trial) =>
    isHeldBack || lacksToleration ? { ...trial, turnDown: undefined } : trial,
  );
  const reasons: Reason[] = lacksToleration
    ? [
        lasting(
          "missing-toleration",
          "such pods do not tolerate the taint on fake nodes",
          `Add the toleration {key: ${keys.providerTaint}, operator: Exists}, or set nodes.skipTaint: true.`,
        ),
      ]
    : [];
  const near = trials.filter(({ misfits }) => misfits.length === 0);
  // The autoscaler tries only one offering of a mixed group.
  const fitting = near.filter(
    ({ turnDown, mistake, offerings }) => !turnDown || mistake || offerings.some((each) => each.length > 0),
  );
  if (fitting.length === 0) return [...reasons, ...noGroupReasons(trials)];

  const byGroup = fitting.slice(0, mostAsked).map((trial) => servingReasons(history, shape, trial));
  // One group that can still grow is enough for the pod.
  const isStuck =
    fitting.length <= mostAsked && byGroup.every((own) => own.some(({ isLasting }) => isLasting));
  reasons.push(
    ...byGroup.flat().map((reason) => ({ ...reason, isLasting: (isStuck && reason.isLasting) || undefined })),
  );
  const limit = history.tuning.flags.number("max-nodes-total");
  if (limit > 0 && liveNodes(history).length >= limit)
    reasons.push(
      lasting(
        "max-nodes-total",
        `the cluster has the ${limit} nodes that --max-nodes-total allows`,
        "Raise it.",
      ),
    );
  return [
    ...near.flatMap(wordsOn).slice(0, mostShown),
    ...(reasons.length > 0 || isHeldBack ? reasons : [undecidedReason(history, pod, fitting)]),
  ];
}
