import { readFlags } from "../../../autoscaler/flags.js";
import { formatTime, someOf } from "../../../base/wording.js";
import { noDevicesFromZero } from "../../../cloud/config/autoscaler-fit.js";
import { keys } from "../../../cloud/config/keys.js";
import { startupTaintPrefix } from "../../../cloud/config/template.js";
import type { Taint } from "../../../kube/node.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { standstillReasons } from "./cluster.js";
import { lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { misfit, tolerates } from "./fit.js";
import { growthReasons, liveNodes, sizeOf } from "./group.js";

/** Why neither the scheduler nor the autoscaler would even look for a node for it. */
function ownReasons(history: History, { id, shape, bornAt }: PodLife): Reason[] {
  const flags = readFlags(history.run.autoscalerFlags);
  const verdict = history.notes.get(`pod/${id}`)?.get("scheduler")?.message ?? "";
  const cutoff = flags.number("expendable-pods-priority-cutoff");
  const delay = Math.max(flags.seconds("new-pod-scale-up-delay"), shape.requests["nvidia.com/gpu"] ? 30 : 2);
  const rules: [unknown, Reason][] = [
    [shape.gate, lasting("gated", `it has the scheduling gate ${shape.gate}`, "Remove the gate.")],
    [
      shape.scheduler && !verdict,
      lasting(
        "other-scheduler",
        `it waits for the scheduler ${shape.scheduler}, which has not looked at it`,
        "Run that scheduler, or remove schedulerName.",
      ),
    ],
    [
      /unbound immediate PersistentVolumeClaims|persistentvolumeclaim ".*" (not found|is being deleted)|didn't find available persistent volumes/.test(
        verdict,
      ),
      lasting(
        "unbound-claim",
        "one of its claims has no volume, and no new node would change that",
        "Give it a volume, or a storage class that waits for its first consumer.",
      ),
    ],
    [
      /resourceclaim.* not found|device class .* does not exist/i.test(verdict),
      lasting("missing-claim", "its ResourceClaim or DeviceClass does not exist", "Create it."),
    ],
    [
      (shape.priority ?? 0) < cutoff,
      lasting(
        "expendable",
        `its priority of ${shape.priority} is below ${cutoff}, so it never causes a scale-up`,
        "Raise it, or lower --expendable-pods-priority-cutoff.",
      ),
    ],
    [
      history.run.hasAutoscaler && history.now - bornAt < delay,
      passing("too-new", `the autoscaler waits until a pod is ${formatTime(delay)} old`),
    ],
  ];
  return rules.flatMap(([applies, reason]) => (applies ? [reason] : []));
}

function groupReasons(history: History, { id, shape }: PodLife): Reason[] {
  const flags = readFlags(history.run.autoscalerFlags);
  const declared = [
    ...flags.all("startup-taint"),
    ...flags.all("ignore-taint"),
    ...flags.all("status-taint"),
  ];
  const isForStartUp = ({ key }: Taint): boolean => declared.includes(key) || startupTaintPrefix.test(key);
  const isLifted = ({ behaviour }: GroupFacts, { key }: Taint): boolean =>
    ((behaviour.startupTaints ?? []) as Taint[]).some((each) => each.key === key);
  const groups = [...history.census.groups.values()];
  const verdicts = groups.map((group) => {
    const problems = (group.offerings ?? [group]).map((offering) =>
      misfit(
        shape,
        { ...group, ...offering },
        history.run.partitions,
        (taint) => taint.key === keys.providerTaint || isForStartUp(taint),
      ),
    );
    return { group, problems, problem: problems.every(Boolean) ? problems[0] : undefined };
  });
  const fitting = verdicts.filter(({ problem }) => !problem).map(({ group }) => group);
  const reasons: Reason[] = [];
  if (
    groups.some(({ taints }) =>
      taints.some((taint) => taint.key === keys.providerTaint && !tolerates(shape, taint)),
    )
  )
    reasons.push(
      lasting(
        "missing-toleration",
        "such pods do not tolerate the taint on fake nodes",
        `Add the toleration {key: ${keys.providerTaint}, operator: Exists}, or set nodes.skipTaint: true.`,
      ),
    );
  if (fitting.length === 0) {
    const problems = verdicts.slice(0, 5).map(({ group, problem }) => `${group.id}: ${problem}`);
    return [
      ...reasons,
      lasting(
        "fits-no-group",
        `it fits no group. ${problems.join("; ")}`,
        "Change the pods' requests, selectors or tolerations, or add a template that fits them.",
      ),
    ];
  }
  const byGroup = fitting.slice(0, 10).map((group) => {
    const own = growthReasons(history, group);
    for (const { key } of group.taints.filter(
      (taint) => isForStartUp(taint) && !tolerates(shape, taint) && !isLifted(group, taint),
    ))
      own.push(
        lasting(
          "taint-never-lifted",
          `the nodes of ${group.id} have the start-up taint ${key}, and nothing lifts it`,
          "List it in the group's startupTaints, with a delay.",
        ),
      );
    const problems = verdicts.find((each) => each.group === group)?.problems ?? [];
    if (problems.some(Boolean))
      own.push(
        lasting(
          "mixed-group",
          `only ${problems.filter((each) => !each).length} of the ${problems.length} offerings of ${group.id} fit it (${problems.find(Boolean)}); the autoscaler plans with one node of the group, and the cloud picks what comes`,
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
  });
  // One group that can still grow is enough for the pod.
  const isStuck = fitting.length <= 10 && byGroup.every((own) => own.some(({ isLasting }) => isLasting));
  reasons.push(
    ...byGroup.flat().map((reason) => ({ ...reason, isLasting: (isStuck && reason.isLasting) || undefined })),
  );
  const limit = flags.number("max-nodes-total");
  if (limit > 0 && liveNodes(history).length >= limit)
    reasons.push(
      lasting(
        "max-nodes-total",
        `the cluster has the ${limit} nodes that --max-nodes-total allows`,
        "Raise it.",
      ),
    );
  const refusal = history.decisions.about(`pod/${id}`).findLast(({ kind }) => kind === "refusal");
  if (reasons.length === 0)
    reasons.push(
      passing(
        "fits",
        `by its requests, selectors and tolerations it fits ${someOf(fitting.map((group) => group.id))}${refusal ? ", so the cause is a rule that only the autoscaler checks, such as pod affinity, spread, a volume's zone or a cluster-wide limit" : ""}`,
      ),
    );
  return reasons;
}

/** What filled the time between its creation and its binding. */
function pastReasons(history: History, { bornAt, boundAt = 0, node }: PodLife): Reason[] {
  const troubles = history.decisions.entries
    .filter(({ at, kind }) => at >= bornAt && at <= boundAt && /failure|backoff|halt/.test(kind))
    .slice(0, 6);
  const reasons = troubles.map(({ at, kind, message }): Reason => ({
    by: "autoscaler",
    code: kind,
    message,
    at,
  }));
  if (!node || boundAt - bornAt < 1) return reasons;
  const readyAt = node.readyAt ?? node.bornAt;
  const origin = `${node.name}${node.group ? ` of ${node.group}` : ""}`;
  if (readyAt <= bornAt)
    return [
      ...reasons,
      passing(
        "waited-for-room",
        `${origin} was there already, so it waited for room on it, for a taint to lift, or for a volume`,
      ),
    ];
  return [
    ...reasons,
    passing(
      "waited-for-node",
      `it waited for the new node ${origin}, which registered ${when(node.bornAt)} and was Ready ${when(readyAt)}`,
    ),
  ];
}

const ends = {
  succeeded: "finished",
  failed: "failed",
  evicted: "was evicted",
  preempted: "was preempted",
  deleted: "was deleted",
  stranded: "lost its node",
};

export function explainPod(history: History, pod: PodLife): Explanation {
  const { id, bornAt, boundAt, endedAt, how, node, runningAt } = pod;
  const subject = `pod/${id}`;
  const said = saidOf(history, subject);
  const end = how && endedAt !== undefined ? ` It ${ends[how]} ${when(endedAt)}.` : "";
  if (boundAt === undefined) {
    const waited = formatTime((endedAt ?? history.now) - bornAt);
    const inferred = [
      ...ownReasons(history, pod),
      ...groupReasons(history, pod),
      ...standstillReasons(history),
    ];
    return {
      subject,
      summary: `Pod ${id} ${how ? `waited ${waited} and got no node.` : `has waited ${waited} for a node.`}${end}`,
      reasons: [...said, ...inferred],
    };
  }
  const reasons = [...said, ...pastReasons(history, pod)].sort(
    (a, b) => (a.at ?? Infinity) - (b.at ?? Infinity) || 0,
  );
  const anyRan = history.census.total.running.peak({ from: 0, to: Infinity }) > 0;
  if (runningAt === undefined && !how && !anyRan && !history.run.versions.kwok)
    reasons.push(
      passing(
        "no-kwok",
        "no pod has begun to run, as happens without kwok",
        "Wait for boundPods, or install kwok.",
      ),
    );
  return {
    subject,
    summary: `Pod ${id} waited ${formatTime(boundAt - bornAt)}, and was bound to ${node?.name} ${when(boundAt)}.${end}`,
    reasons,
  };
}
