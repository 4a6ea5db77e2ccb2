import { someOf } from "../../../base/wording.js";
import { conditionNames } from "../../input/scenario/task.js";
import type { TaskOf, WaitCondition } from "../../input/scenario/task.js";
import { explainGroups, explainRemainingNodes, explainWaitingPods } from "../../judge/explain/explain.js";
import { describeExplanation } from "../../judge/explain/explanation.js";
import { whyUnsettled } from "../../judge/explain/settled.js";
import { describeBounds, isWithin } from "../../judge/gate/bounds.js";
import type { Bounds } from "../../judge/gate/bounds.js";
import { History } from "../../judge/history/history.js";
import type { RunContext } from "./context.js";
import { until } from "./until.js";

type Wait = TaskOf<"wait">;

/** Null for what the run cannot see at the moment. */
function valuesOf(history: History, group: string | undefined): Record<WaitCondition, number | null> {
  const { total, byGroup } = history.cluster;
  const nodes = group === undefined ? total : byGroup.get(group);
  const seesNodes = !history.mishaps.openGap("nodes");
  const seesPods = seesNodes && !history.mishaps.openGap("pods");
  const seesProvider =
    history.metrics.firstSampleAt.provider !== undefined && !history.mishaps.openGap("provider");
  return {
    pendingPods: seesPods ? total.pending.value : null,
    boundPods: seesPods ? total.bound.value : null,
    runningPods: seesPods ? total.running.value : null,
    unavailablePods: seesPods ? total.unavailable.value : null,
    nodes: seesNodes ? (nodes?.nodes.value ?? 0) : null,
    readyNodes: seesNodes ? (nodes?.ready.value ?? 0) : null,
    failedLaunches: seesProvider ? total.failedLaunches.value : null,
  };
}

function unmet(
  wait: Wait,
  history: History,
): { name: WaitCondition; value: number | null; bounds: Bounds }[] {
  const values = valuesOf(history, wait.group);
  return conditionNames.flatMap((name) => {
    const bounds = wait.conditions[name];
    return !bounds || isWithin(values[name], bounds) ? [] : [{ name, value: values[name], bounds }];
  });
}

function timeoutMessage(wait: Wait, history: History): string {
  const missing = unmet(wait, history);
  const ofNodes = missing.filter(({ name }) => !name.endsWith("Pods"));
  const hasTooMany = ofNodes.some(
    ({ name, value, bounds }) => name !== "failedLaunches" && (value ?? 0) > (bounds.max ?? Infinity),
  );
  const explanations = [
    ...explainWaitingPods(history, ({ workload }) => workload !== undefined),
    ...(hasTooMany ? explainRemainingNodes(history, ({ group }) => group === (wait.group ?? group)) : []),
    ...(ofNodes.length > 0 && (wait.group !== undefined || !hasTooMany)
      ? explainGroups(history, wait.group)
      : []),
  ];
  const sizes = [...history.cluster.byGroup]
    .sort(([, a], [, b]) => b.nodes.value - a.nodes.value)
    .map(([id, { nodes }]) => `${id} ${nodes.value}`);
  const lacks = missing.map(
    ({ name, value, bounds }) => `${name} is ${value ?? "not measured"}, not ${describeBounds(bounds)}`,
  );
  if (wait.isSettled)
    lacks.push(
      `${whyUnsettled(history) ?? "it had only just settled"}; give a longer timeout, or warmUp a duration`,
    );
  return [
    `timed out after ${wait.seconds} s: ${lacks.join("; ")}`,
    `Nodes by group: ${someOf(sizes, 10)}.`,
    ...history.mishaps.gaps
      .filter(({ to }) => to === Infinity)
      .map(({ source, reason }) => `The run cannot see the ${source}: ${reason}`),
    ...explanations.map(describeExplanation),
  ]
    .join("\n")
    .replaceAll("\n", "\n  ");
}

/** A change takes a moment to show, and a loop to be judged, so one look at a settled cluster is not enough. */
const settledLooks = 3;

/** Looks once in each scan, as that takes a look at every node. */
async function untilSettled(
  { history, clock, emit, signal }: RunContext,
  holds: () => boolean,
  deadline: number,
): Promise<boolean> {
  const scan = Math.max(history.tuning.flags.seconds("scan-interval"), 2);
  for (let looks = 0; looks < settledLooks;) {
    if (clock.time() >= deadline) return false;
    await clock.sleepUntil(Math.min(clock.time() + scan, deadline), signal);
    emit({ type: "tick" });
    looks = holds() && whyUnsettled(history) === undefined ? looks + 1 : 0;
  }
  return true;
}

export async function waitUntil(wait: Wait, context: RunContext): Promise<void> {
  const { history, clock, observer, emit } = context;
  const holds = (): boolean => unmet(wait, history).length === 0;
  if (await (wait.isSettled ? untilSettled : until)(context, holds, clock.time() + wait.seconds)) return;
  const [headline] = timeoutMessage(wait, history).split("\n");
  await observer.poll();
  emit({ type: "tick" });
  // The headline is of the moment at which time ran out, whatever has come since.
  throw new Error(timeoutMessage(wait, history).replace(/.*/, () => headline ?? ""));
}
