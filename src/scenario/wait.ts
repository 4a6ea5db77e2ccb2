import { setTimeout as sleep } from "node:timers/promises";
import { keys } from "../config/keys.js";
import type { Input } from "../config/documents.js";
import { checkPendingPods } from "../doctor/pods.js";
import { messageOf } from "../errors.js";
import { listAll } from "../kube/list.js";
import type { Pod } from "../kube/pod.js";
import { lastingPods } from "../workload/workload.js";
import type { WorkloadSet } from "../workload/workload-set.js";
import type { Measurement } from "./measurement.js";
import { configOf } from "./provider-input.js";
import { describeBounds } from "./scenario.js";
import { conditionNames, isWithin } from "./schema.js";
import type { Wait } from "./schema.js";
import type { Target } from "./target.js";

export interface RunContext {
  target: Target;
  measurement: Measurement;
  workloads: WorkloadSet;
  runId: string;
  /** The provider's configuration as the steps so far have left it. */
  input: Input;
  signal: AbortSignal;
}

function unmet(wait: Wait, { measurement, workloads }: RunContext): string[] {
  const { recorder, failedLaunches } = measurement;
  const pods = recorder.countPods();
  // Pods that a controller has yet to create are pending too, or `pendingPods: 0` would hold right after a scale-up.
  const asked = [...workloads.applied.values()].reduce((sum, workload) => sum + lastingPods(workload), 0);
  const pendingPods = Math.max(pods.pendingPods, asked - pods.boundPods);
  const values = { ...pods, ...recorder.countNodes(wait.group), pendingPods, failedLaunches };
  return conditionNames.flatMap((name) => {
    const bounds = wait[name];
    return !bounds || isWithin(values[name], bounds)
      ? []
      : [`${name} is ${values[name] ?? "not measured"}, not ${describeBounds(bounds)}`];
  });
}

function commonest(messages: string[]): string[] {
  const counts = new Map<string, number>();
  for (const message of messages) counts.set(message, (counts.get(message) ?? 0) + 1);
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .map(([message, count]) => `${message} (${count}x)`);
}

/** What the scheduler, the autoscaler and the templates say about why the run is stuck. */
async function explain(wait: Wait, { target, measurement, runId, input }: RunContext): Promise<string[]> {
  const { client, owner, versions, autoscalerFlags } = target;
  const pods = await listAll<Pod>(client, "/api/v1/pods", {
    labelSelector: `${keys.run}=${runId}`,
    fieldSelector: "spec.nodeName=",
  });
  const uids = new Set(pods.map(({ metadata }) => metadata.uid));
  type Event = { message: string; involvedObject: { uid?: string } };
  const events = (reason: string): Promise<Event[]> =>
    listAll<Event>(client, "/api/v1/events", { fieldSelector: `reason=${reason}` });
  const refusals = (await events("NotTriggerScaleUp")).filter(({ involvedObject }) =>
    uids.has(involvedObject.uid),
  );
  const verdicts = pods.map(
    ({ status }) =>
      status?.conditions?.find(({ type }) => type === "PodScheduled")?.message ?? "not looked at yet",
  );
  const { nodes, readyNodes } = measurement.recorder.countNodes();
  const lines = [
    `${pods.length} pods are unscheduled${pods[0] ? `, such as ${pods[0].metadata.name}` : ""}; ${readyNodes} of ${nodes} nodes are Ready; ${measurement.failedLaunches ?? "an unknown number of"} launches failed`,
    ...commonest(verdicts).map((text) => `scheduler: ${text}`),
    ...commonest(refusals.map(({ message }) => message)).map((text) => `autoscaler: ${text}`),
    ...commonest((await events("FailedCreate")).map(({ message }) => message)).map(
      (text) => `controller: ${text}`,
    ),
    ...checkPendingPods(pods, configOf(input), owner).map(({ problem, fix }) => `${problem} ${fix}`),
  ];
  if (wait.runningPods && !versions.kwok)
    lines.push("kwok was not found, and without it pods never run; wait for boundPods, or run `lab install`");
  if (
    nodes > (wait.nodes?.max ?? Infinity) &&
    !autoscalerFlags.some((flag) => flag.includes("scale-down-unneeded-time"))
  ) {
    lines.push(
      "by default an autoscaler keeps an unneeded node for 10 minutes; see --scale-down-unneeded-time and --scale-down-delay-after-add",
    );
  }
  return lines;
}

export async function waitUntil(wait: Wait, context: RunContext): Promise<void> {
  const deadline = Date.now() + wait.timeout;
  for (let missing = unmet(wait, context); missing.length > 0; missing = unmet(wait, context)) {
    context.target.checkHealth();
    if (Date.now() >= deadline) {
      const reasons = await explain(wait, context).catch((error: unknown) => [
        `the cluster gave no reasons: ${messageOf(error)}`,
      ]);
      throw new Error(
        [`timed out after ${wait.timeout / 1000} s: ${missing.join("; ")}`, ...reasons].join("\n  "),
      );
    }
    await sleep(100, undefined, { signal: context.signal });
  }
}
