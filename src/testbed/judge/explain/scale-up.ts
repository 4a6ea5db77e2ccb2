import { allOf, plural, someOf } from "../../../base/wording.js";
import { noDevicesFromZero } from "../../../cloud/config/autoscaler-fit.js";
import { keys } from "../../../cloud/config/keys.js";
import { zoneIn } from "../../../cloud/config/zones.js";
import type { Taint } from "../../../kube/node.js";
import type { GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { falsePromiseReasons } from "./advertised.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { tolerates } from "./fit.js";
import { growthReasons, isZoneFull, liveNodes, sizeOf } from "./growth.js";
import { isForStartUp } from "./new-node.js";
import { labelsOf } from "./node-labels.js";
import { pinsOf } from "./pins.js";
import { trialsOf } from "./trials.js";
import type { Trial } from "./trials.js";
import { uncheckedRules } from "./unchecked-rules.js";

const mostShown = 3;
const mostAsked = 10;

const isLifted = ({ behaviour }: GroupFacts, { key }: Taint): boolean =>
  ((behaviour.startupTaints ?? []) as Taint[]).some((each) => each.key === key);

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
  const nearest = shown[0]?.misfits ?? [];
  const lines = shown.map(
    ({ group, misfits, turnDown }) =>
      `${group.id}: ${misfits.map(({ text }) => text).join(", and ") || turnDown?.message}`,
  );
  const rest =
    trials.length > mostShown
      ? `; and ${plural(trials.length - mostShown, "more group")}, where it fits no better`
      : "";
  return [
    ...shown.flatMap(wordsOn).slice(0, 1),
    lasting(
      "fits-no-group",
      `it fits no group. In ${lines.join("; in ")}${rest}`,
      nearest.length === 0
        ? "Loosen the rule that the autoscaler names, or add a group in which it can hold."
        : (nearest[0]?.fix ?? "Change what the pods ask for, or add a group that fits them."),
    ),
  ];
}

/** Tells of a group that fits the pod with some of its offerings only. */
function mixedGroupReasons(history: History, { group, offerings }: Trial): Reason[] {
  const [misfit] = offerings.flat();
  const zones = (group.offerings ?? []).flatMap(({ labels }, index) =>
    offerings[index]?.length === 0 ? [zoneIn(labels)] : [],
  );
  // A group of its own would get no node in a zone that is out of capacity either.
  if (!misfit || zones.every((zone) => isZoneFull(history, group, zone))) return [];
  const inWords = (names: (string | undefined)[]): string =>
    allOf([...new Set(names.flatMap((name) => name ?? []))].sort());
  const present = inWords(
    liveNodes(history).flatMap((node) => (node.group === group.id ? zoneIn(labelsOf(history, node)) : [])),
  );
  const message = misfit.pin
    ? `${group.id} offers ${inWords(zones) ? `zone ${inWords(zones)}` : "such nodes"}, but the autoscaler models new nodes on one of the group's${present && `, and those are in ${present}`}. It cannot choose a new node's zone`
    : `only ${zones.length} of the ${offerings.length} offerings of ${group.id} fit it (${misfit.text}); the autoscaler models the group on one node, and the cloud chooses each new node's zone and type`;
  return [lasting("mixed-group", message, "Give each zone or type that pods depend on a group of its own.")];
}

/** Passes on a limit of the whole cluster that the autoscaler has named in refusing the pod. */
function limitReasons({ decisions }: History, { id }: PodLife): Reason[] {
  const last = decisions.about(`pod/${id}`).at(-1);
  const refusal = last?.kind === "refusal" ? last.message : "";
  if (refusal.includes("atomic scale-up exceeds"))
    return [
      lasting(
        "atomic-limit",
        "a group with zeroOrMaxNodeScaling grows only to its max-count at once, which would go over --max-nodes-total",
        "Raise that limit, or lower the group's max-count.",
      ),
    ];
  // The second wording is that from 1.35.
  const named = refusal.matchAll(
    /max cluster (.+?) limit reached|exceeded quota: "(.*?)", resources: ([^]+?)(?=, \d+ |, exceeded|$)/g,
  );
  const limits = [...named].flatMap(([, resources, quota = "cluster-wide", later = ""]) =>
    (resources ?? later).split(", ").map((resource) => ({ resource, quota })),
  );
  if (limits.length === 0) return [];
  const flags: Record<string, string> = {
    cpu: "--cores-total",
    memory: "--memory-total",
    nodes: "--max-nodes-total",
  };
  const sources = limits.map(({ resource, quota }) =>
    quota === "cluster-wide" ? (flags[resource] ?? "--gpu-total") : `the quota ${quota}`,
  );
  return [
    lasting(
      "resource-limit",
      `another node would go over the limit on ${allOf([...new Set(limits.map(({ resource }) => resource))])}`,
      `Raise the maximum of ${allOf([...new Set(sources)])}.`,
    ),
  ];
}

function deviceReasons(
  history: History,
  { hasDeviceClaims }: PodShape,
  { id, hasDevices }: GroupFacts,
): Reason[] {
  if (!hasDeviceClaims) return [];
  if (!hasDevices)
    return [
      lasting("no-devices", `${id} has no devices for its claim`, "Add a ResourceSlice to its template."),
    ];
  return sizeOf(history, id) === 0
    ? [lasting("dra-from-zero", `${id} has no node, and ${noDevicesFromZero}`, "Give it a min-count of 1.")]
    : [];
}

/** Why a group that fits the pod may not serve it. */
function servingReasons(history: History, shape: PodShape, trial: Trial): Reason[] {
  const { group, mistake } = trial;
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
  own.push(...mixedGroupReasons(history, trial));
  own.push(...deviceReasons(history, shape, group));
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
    `why it was refused is not known beyond the autoscaler's words, as nothing that we check rules out ${groups}${rules.length > 0 ? `. We do not check ${allOf(rules, "disjunction")}` : ""}`,
  );
}

/** Why no new node comes for a pod. With `isHeldBack`, the autoscaler turns it down everywhere for a reason of the pod's own. */
export function scaleUpReasons(history: History, pod: PodLife, isHeldBack: boolean): Reason[] {
  const { shape } = pod;
  const lacksToleration = [...history.cluster.groups.values()].some(({ taints }) =>
    taints.some((taint) => taint.key === keys.providerTaint && !tolerates(shape, taint)),
  );
  const trials = trialsOf(history, pod, pinsOf(history, pod)).map((trial) =>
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
  if (fitting.length === 0) {
    const devices = near
      .toSorted((a, b) => Number(b.group.hasDevices) - Number(a.group.hasDevices))
      .flatMap(({ group }) => deviceReasons(history, shape, group));
    return [
      ...reasons,
      ...devices.slice(0, 1),
      ...noGroupReasons(trials),
      ...falsePromiseReasons(history, shape),
    ];
  }

  const byGroup = fitting.slice(0, mostAsked).map((trial) => servingReasons(history, shape, trial));
  // A refusal does not say which group met which obstacle, so a limit is put down to those that have no other.
  const limits = limitReasons(history, pod);
  for (const own of byGroup) if (own.length === 0) own.push(...limits);
  // One group that can still grow is enough for the pod.
  const isStuck =
    fitting.length <= mostAsked && byGroup.every((own) => own.some(({ isLasting }) => isLasting));
  reasons.push(
    ...[...new Set(byGroup.flat())].map((reason) => ({
      ...reason,
      isLasting: (isStuck && reason.isLasting) || undefined,
    })),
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
  const narrowing = trials.flatMap(({ offerings }) =>
    offerings.flatMap((misfits) => (misfits.every(({ pin }) => pin) ? misfits : [])),
  );
  return [
    ...near.flatMap(wordsOn).slice(0, mostShown),
    ...[...new Set(narrowing.flatMap(({ pin }) => pin ?? []))].map(({ code, text }) => passing(code, text)),
    ...(reasons.length > 0 || isHeldBack ? reasons : [undecidedReason(history, pod, fitting)]),
  ];
}
