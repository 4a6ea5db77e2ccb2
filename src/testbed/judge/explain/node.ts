import { readFlags } from "../../../autoscaler/flags.js";
import type { Flags } from "../../../autoscaler/flags.js";
import { formatTime, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { AutoscalingOptions } from "../../../cloud/config/simulation.js";
import type { GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import { candidateTaint, deletionTaint } from "../history/tally.js";
import type { NodeLife } from "../history/tally.js";
import { standstillReasons } from "./cluster.js";
import { blockerOf, homelessPod, requestedOn } from "./drain.js";
import { lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { sizeOf } from "./group.js";

const percent = (share: number): string => `${Math.round(share * 100)}%`;

function utilisationReason(node: NodeLife, options: AutoscalingOptions, flags: Flags): Reason | undefined {
  const gpu = Object.keys(node.allocatable).find((name) => name.endsWith("/gpu") && node.allocatable[name]);
  const name = gpu ? "scale-down-gpu-utilization-threshold" : "scale-down-utilization-threshold";
  const threshold =
    (gpu ? options.scaleDownGpuUtilizationThreshold : options.scaleDownUtilizationThreshold) ??
    flags.number(name);
  const ignoresDaemons = options.ignoreDaemonSetsUtilization ?? flags.isOn("ignore-daemonsets-utilization");
  for (const resource of gpu ? [gpu] : ["cpu", "memory"]) {
    const ignored = ignoresDaemons ? requestedOn(node, resource, ({ isDaemon }) => isDaemon) : 0;
    const share = (requestedOn(node, resource) - ignored) / ((node.allocatable[resource] ?? 0) - ignored);
    if (share >= threshold)
      return passing(
        "utilisation",
        `${percent(share)} of its ${resource} is requested, and only a node under ${percent(threshold)} is looked at`,
        `See --${name}.`,
      );
  }
  return undefined;
}

function cooldownReason(
  { decisions, now, gauges }: History,
  group: string,
  flags: Flags,
): Reason | undefined {
  const isLocal = flags.isOn("scale-down-delay-type-local");
  for (const [kind, flag] of [
    ["scale-up", "scale-down-delay-after-add"],
    ["scale-down", "scale-down-delay-after-delete"],
  ] as const) {
    const last = decisions.entries.findLast(
      (each) => each.kind === kind && (!isLocal || each.group === group),
    );
    const left = (last?.at ?? -Infinity) + flags.seconds(flag) - now;
    if (last && left > 0)
      return passing(
        "cooldown",
        `no node is removed for another ${formatTime(left)}, after the ${kind} ${when(last.at)}`,
        `See --${flag}.`,
      );
  }
  if (!gauges.get("cooldown")) return undefined;
  return {
    by: "autoscaler",
    code: "cooldown",
    message:
      "scale-down is in cooldown: after its own start, a scale-up or a failed scale-down, or while pods are about to be scheduled",
  };
}

function clusterMinimumReason({ census }: History, node: NodeLife, flags: Flags): Reason | undefined {
  for (const [flag, resource, unit] of [
    ["cores-total", "cpu", 1],
    ["memory-total", "memory", 2 ** 30],
  ] as const) {
    const least = Number(flags.text(flag).split(":")[0]) * unit;
    if (least > 0 && census.total[resource].value - (node.allocatable[resource] ?? 0) < least)
      return passing(
        "resource-minimum",
        `without it the cluster would have less ${resource} than --${flag} asks for`,
      );
  }
  return undefined;
}

/** The autoscaler's checks, in its order. It stops at the first that holds, and so does this until only timers are left. */
function keepingReasons(history: History, node: NodeLife, group: GroupFacts): Reason[] {
  const flags = readFlags(history.run.autoscalerFlags);
  const options = (group.behaviour.autoscalingOptions ?? {}) as AutoscalingOptions;
  if (node.taints.includes(deletionTaint))
    return [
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
  if (node.marks[keys.scaleDownDisabled] === "true")
    return [
      lasting("scale-down-disabled", `it is annotated ${keys.scaleDownDisabled}`, "Remove the annotation."),
    ];
  if (!node.isReady && !flags.isOn("scale-down-unready-enabled"))
    return [
      lasting(
        "unready-disabled",
        "it is not Ready, and --scale-down-unready-enabled is false",
        "Turn that on.",
      ),
    ];
  const busy = utilisationReason(node, options, flags);
  if (busy) return [busy];
  const blockers = new Map(
    [...node.pods]
      .flatMap((pod) => blockerOf(history, pod, flags) ?? [])
      .map((reason) => [reason.code, reason]),
  );
  if (blockers.size > 0) return [...blockers.values()];
  const homeless = homelessPod(history, node);
  if (homeless) return [passing("no-place-to-move", `no other node has room for ${homeless.id}`)];

  const [flag, own] = node.isReady
    ? (["scale-down-unneeded-time", options.scaleDownUnneededTime] as const)
    : (["scale-down-unready-time", options.scaleDownUnreadyTime] as const);
  const needed = own === undefined ? flags.seconds(flag) : own / 1000;
  const isCandidate = node.taints.includes(candidateTaint);
  const isWaiting = isCandidate || history.now - node.changedAt < needed;
  const recheck = flags.seconds("unremovable-node-recheck-timeout");
  const reasons = [
    isWaiting &&
      passing(
        node.isReady ? "not-unneeded-long-enough" : "not-unready-long-enough",
        `it must first be ${node.isReady ? "unneeded" : "unneeded and unready"} for ${formatTime(needed)}`,
        `See --${flag}.`,
      ),
    cooldownReason(history, group.id, flags),
    clusterMinimumReason(history, node, flags),
    options.zeroOrMaxNodeScaling &&
      passing("atomic", `${group.id} has zeroOrMaxNodeScaling, so its nodes go only all at once`),
    !isCandidate &&
      /budget|controller|evict|storage|system|replica|place|blocked/.test(
        history.notes.get(`node/${node.name}`)?.get("autoscaler")?.reason ?? "",
      ) &&
      passing(
        "recently-unremovable",
        `a node that was found unremovable is looked at again only after ${formatTime(recheck)}`,
        "See --unremovable-node-recheck-timeout.",
      ),
  ].filter((reason) => typeof reason === "object");
  if (reasons.length > 0) return reasons;
  return [
    passing(
      "unknown",
      "nothing that we can see keeps it; pod affinity, spread, a volume's zone, --min-replica-count or --max-scale-down-parallelism may",
      "The autoscaler's log says which, from --v=2.",
    ),
  ];
}

export function explainNode(history: History, node: NodeLife): Explanation {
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
  const group = history.census.groups.get(node.group ?? "");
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
  if (marks[keys.unequipped])
    own.push({
      by: "provider",
      code: "unequipped",
      message: "its ResourceSlices are not made yet; if this lasts, the provider's log says why",
    });
  const inferred = group
    ? keepingReasons(history, node, group)
    : [passing("not-autoscaled", "it is in no group that can scale, so the autoscaler leaves it alone")];
  return {
    subject,
    summary: `Node ${name} is still here, with ${plural(tenants, "pod")}.`,
    reasons: [...said, ...own, ...inferred],
  };
}
