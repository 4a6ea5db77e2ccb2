import { formatTime } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { earlierTemplateReasons } from "./advertised.js";
import { failedLoopReasons, loopErrorReasons, standstillReasons } from "./cluster.js";
import { lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { preemptionReason } from "./preemption.js";
import { scaleUpReasons } from "./scale-up.js";
import { nameResources } from "./shortage.js";
import { groupsFitting } from "./trials.js";

const schedulerPatienceSeconds = 60;

const verdictOn = ({ statements }: History, id: string): string =>
  statements.notes.get(`pod/${id}`)?.get("scheduler")?.message ?? "";

/** Why neither the scheduler nor the autoscaler would even look for a node for it. */
function ownReasons(history: History, { id, shape, bornAt, isExpendable }: PodLife): Reason[] {
  const { flags } = history.tuning;
  const verdict = verdictOn(history, id);
  const cutoff = flags.number("expendable-pods-priority-cutoff");
  const delay = Math.max(flags.seconds("new-pod-scale-up-delay"), shape.requests["nvidia.com/gpu"] ? 30 : 2);
  const ownDelay = (shape.scaleUpDelay ?? 0) > delay ? shape.scaleUpDelay : undefined;
  const schedulers = flags
    .all("allowed-scheduler-names")
    .flatMap((names) => names.split(","))
    .filter(Boolean);
  const { scheduler = "default-scheduler" } = shape;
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
      schedulers.length > 0 && !schedulers.includes(scheduler),
      lasting(
        "ignored-scheduler",
        `the autoscaler ignores it, as --allowed-scheduler-names does not list ${scheduler}`,
        "Add that name to the flag.",
      ),
    ],
    [
      shape.provisioningRequest !== undefined && flags.isOn("enable-provisioning-requests"),
      lasting(
        "provisioning-request",
        `the autoscaler adds nodes for its ProvisioningRequest ${shape.provisioningRequest}, and never for the pod itself`,
        "Look at the conditions of that request.",
      ),
    ],
    [
      /unbound immediate PersistentVolumeClaims|persistentvolumeclaim ".*" (not found|is being deleted)|didn't find available persistent volumes/.test(
        verdict,
      ),
      lasting(
        "unbound-claim",
        "one of its claims is missing or has no volume, and no new node would change that",
        "Create the claim, with a volume or a storage class that waits for its first consumer.",
      ),
    ],
    [
      /resourceclaim.* not found|device class .* does not exist/i.test(verdict),
      lasting("missing-claim", "its ResourceClaim or DeviceClass does not exist", "Create it."),
    ],
    [
      // A scheduler that holds such a pod back from its queue says nothing of it.
      shape.hasDeviceClaims &&
        !verdict &&
        !shape.gate &&
        !shape.scheduler &&
        history.now - bornAt > schedulerPatienceSeconds,
      lasting(
        "not-queued",
        "the scheduler has not tried to place it, most likely as its ResourceClaim or that claim's template does not exist",
        "Check that they do.",
      ),
    ],
    [
      isExpendable,
      lasting(
        "expendable",
        `its priority of ${shape.priority} is below ${cutoff}, so it never causes a scale-up`,
        "Raise it, or lower --expendable-pods-priority-cutoff.",
      ),
    ],
    [
      history.run.hasAutoscaler && history.now - bornAt < (ownDelay ?? delay),
      passing(
        "too-new",
        ownDelay
          ? `by its pod-scale-up-delay annotation, the autoscaler waits until it is ${formatTime(ownDelay)} old`
          : `the autoscaler waits until a pod is ${formatTime(delay)} old`,
      ),
    ],
  ];
  return rules.flatMap(([applies, reason]) => (applies ? [reason] : []));
}

function daemonReason(history: History, { id }: PodLife): Reason {
  const short = [...verdictOn(history, id).matchAll(/Insufficient (\S*\w)|Too many (pods)/g)].map(
    ([, resource, pods = ""]) => resource ?? pods,
  );
  return lasting(
    "daemon-set",
    "the autoscaler adds no node for a DaemonSet's pod, which belongs on one certain node",
    short.length > 0
      ? `Free some ${nameResources(short)} on that node, or give the DaemonSet a priority class that lets it preempt.`
      : "Mend on that node what the scheduler names.",
  );
}

function waitingReasons(history: History, pod: PodLife): Reason[] {
  if (pod.isDaemon) return [daemonReason(history, pod)];
  const own = ownReasons(history, pod);
  const isHeldBack = own.some(({ isLasting }) => isLasting);
  const standstill = standstillReasons(history);
  const errors = standstill.length > 0 ? [] : loopErrorReasons(history);
  const preemption = own.length + standstill.length + errors.length === 0 && preemptionReason(history, pod);
  if (preemption) return [preemption];
  const all = [...own, ...errors, ...scaleUpReasons(history, pod, isHeldBack), ...standstill];
  const needless = all.some(({ isLasting }) => isLasting) ? "too-new" : own.length > 0 ? "fits" : undefined;
  return all.filter(({ code }) => code !== needless);
}

/** What filled the time between its creation and its binding. */
function pastReasons(history: History, pod: PodLife): Reason[] {
  const { bornAt, boundAt = 0, node } = pod;
  const fitting = groupsFitting(history, pod);
  const troubles = history.decisions.entries
    .filter(({ at, kind }) => at >= bornAt && at <= boundAt && /failure|backoff|halt/.test(kind))
    .filter(({ group }) => group === undefined || fitting.includes(group))
    .slice(0, 6);
  const reasons = troubles.map(({ at, kind, message }): Reason => ({
    by: "autoscaler",
    code: kind,
    message,
    at,
  }));
  if (!node || boundAt - bornAt < 1) return reasons;
  const wait = { from: bornAt, to: boundAt };
  const counted = failedLoopReasons(history, wait);
  reasons.push(...(counted.length > 0 ? counted : loopErrorReasons(history, wait)));
  const readyAt = node.readyAt ?? node.bornAt;
  const origin = `${node.name}${node.group ? ` of ${node.group}` : ""}`;
  reasons.push(...earlierTemplateReasons(history, pod));
  const late = [...(node.lateResources ?? [])].filter(
    ([name, at]) => pod.shape.requests[name] && at > Math.max(bornAt, readyAt),
  );
  const lateReasons = late.map(([name, at]) =>
    passing(
      "late-resource",
      `for ${formatTime(Math.min(at, boundAt) - Math.max(bornAt, readyAt))} of its wait, ${node.name} was Ready and did not offer its ${name} yet`,
    ),
  );
  if (readyAt <= bornAt && late.length > 0) return [...reasons, ...lateReasons];
  if (readyAt <= bornAt)
    return [
      ...reasons,
      passing(
        "waited-for-room",
        `${origin} was there already; whether it waited for room, a taint or a volume is not known beyond the scheduler's words`,
      ),
    ];
  return [
    ...reasons,
    passing(
      "waited-for-node",
      `it waited for the new node ${origin}, which ${node.launchedAt === undefined ? "" : `was asked for ${when(node.launchedAt)}, `}registered ${when(node.bornAt)} and was Ready ${when(readyAt)}`,
    ),
    ...lateReasons,
  ];
}

/** What was said, by its time, and then what holds now. */
const inOrder = (reasons: Reason[]): Reason[] =>
  reasons.sort((a, b) => (a.at ?? Infinity) - (b.at ?? Infinity) || 0);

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
    return {
      subject,
      summary: `Pod ${id} ${how ? `waited ${waited} and got no node.` : `has waited ${waited} for a node.`}${end}`,
      reasons: inOrder([...said, ...waitingReasons(history, pod)]),
    };
  }
  const reasons = inOrder([...said, ...pastReasons(history, pod)]);
  const anyRan = history.cluster.total.running.peak({ from: 0, to: Infinity }) > 0;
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
