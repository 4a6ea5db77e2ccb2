import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { History } from "../history/history.js";
import type { NodeLife, PodLife, Tally } from "../history/tally.js";
import { waitingPods } from "./explain.js";
import { isStuck } from "./explanation.js";
import { liveNodes } from "./growth.js";
import { lackOfRoom } from "./underused.js";
import { explainNode } from "./node.js";
import { createPlanner } from "./planner.js";
import { explainPod } from "./pod.js";

/** What keeps a node only until a timer runs out. */
const timers = new Set([
  "being-deleted",
  "cooldown",
  "not-unneeded-long-enough",
  "not-unready-long-enough",
  "recently-unremovable",
  "system-pod",
]);

/** An HPA holds its replicas for five minutes after its load has fallen, and looks every 15 s. */
const hpaSeconds = 330;
/** The scheduler and the autoscaler have not seen a younger pod. */
const newPodSeconds = 2;

/** A pod that the autoscaler has turned down brings no node, unless that was for a backoff. */
function mayGetNode(history: History, pod: PodLife): boolean {
  const last = history.decisions.about(`pod/${pod.id}`).at(-1);
  if (last?.kind === "refusal" && !/backoff/.test(last.message)) return false;
  return !isStuck(explainPod(history, pod));
}

/** A controller that has made no pod for this long is not just waiting for its last to start. */
const nextPodSeconds = 15 * 60;

/** Counts the pods that a controller is making one after another, as a StatefulSet's does. */
function podsToCome({ pods, uncreated }: Tally, now: number): number {
  const last = pods.at(-1);
  return last?.boundAt !== undefined && now - last.boundAt < nextPodSeconds ? uncreated.value : 0;
}

function whyGrowing(history: History): string | undefined {
  const { cloud, cluster, run, now } = history;
  const launching = Object.values(cloud.instances).reduce(
    (sum, each) => sum + each.booting + each.neverRegister,
    0,
  );
  const starting = liveNodes(history).filter(
    ({ group, readyAt, marks }) =>
      group !== undefined && (readyAt === undefined || keys.lateResources in marks),
  );
  if (launching + starting.length > 0) return `${plural(launching + starting.length, "node")} booting`;
  if (!run.hasAutoscaler || cluster.total.pending.value === 0) return undefined;
  const pods = waitingPods(history).filter(
    ({ workload, node, isDaemon, bornAt }) =>
      workload !== undefined && !node && !isDaemon && now - bornAt >= newPodSeconds,
  );
  const hopeful = [...groupBy(pods, ({ shape }) => shape).values()]
    .filter((alike) => mayGetNode(history, alike[0]))
    .flat();
  if (hopeful.length > 0) return `${plural(hopeful.length, "pod")} waiting for a node`;
  const coming = sumOf(cluster.byWorkload.values(), (tally) => podsToCome(tally, now));
  return coming > 0 ? `${plural(coming, "pod")} yet to be made` : undefined;
}

/** Whether the autoscaler may judge the node otherwise when it next looks, since room has come after it last did. */
function awaitsVerdict(
  { cluster: { total }, statements, tuning: { flags }, now }: History,
  node: NodeLife,
): boolean {
  const word = statements.notes.get(`node/${node.name}`)?.get("autoscaler");
  const longest = flags.seconds("unremovable-node-recheck-timeout") + 3 * flags.seconds("scan-interval");
  const judgedAt = Math.max(word?.reason === "no-place-to-move" ? word.at : -Infinity, now - longest);
  return (
    total.ready.value > total.ready.at(judgedAt) || total.usedCpu.value < total.usedCpu.at(judgedAt) - 1e-6
  );
}

/** Returns the pods on these nodes whose whole work takes less than this. The time left would depend on a warm-up's length. */
export const finishingPods = (nodes: NodeLife[], seconds: number): PodLife[] =>
  nodes.flatMap(({ pods }) =>
    [...pods].filter(({ runsFor = Infinity, endedAt }) => runsFor < seconds && endedAt === undefined),
  );

/** A longer Job counts as load, as it would outlast a wait's timeout. */
const shortJobSeconds = 2 * 3600;

function whyShrinking(history: History): string | undefined {
  if (!history.run.hasAutoscaler) return undefined;
  const planner = createPlanner(history);
  const nodes = liveNodes(history).filter(({ group }) => group !== undefined);
  const stopping = sumOf(nodes, (node) => node.stopping);
  if (stopping > 0) return `${plural(stopping, "pod")} stopping`;
  const working = finishingPods(nodes, shortJobSeconds).length;
  if (working > 0) return `${plural(working, "pod")} of Jobs yet to finish`;
  const going = nodes.filter((node) => {
    const explanation = explainNode(history, node, planner);
    if (isStuck(explanation)) return false;
    const causes = explanation.reasons.filter(({ at }) => at === undefined);
    if (causes.some(({ code }) => code === "min-size")) return false;
    // A node whose pods certainly have no room elsewhere stays when its timers have run out.
    if (causes.some(({ code, isUnjudged }) => lackOfRoom.has(code) && !isUnjudged)) return false;
    if (causes.some(({ code }) => timers.has(code))) return true;
    return causes.some(({ isUnjudged }) => isUnjudged) && awaitsVerdict(history, node);
  });
  return going.length > 0 ? `${plural(going.length, "node")} waiting only for a scale-down delay` : undefined;
}

function hasMovingTraffic({ cluster: { total, externalMetrics }, decisions, now }: History): boolean {
  const curves = [...[...total.traffic.values()].map(({ demand }) => demand), ...externalMetrics.values()];
  const rescaledAt = decisions.entries.findLast(({ kind }) => kind === "rescale")?.at ?? -Infinity;
  return now - rescaledAt < hpaSeconds || curves.some(({ steadySince }) => now - steadySince < hpaSeconds);
}

/** Returns how the cluster is still on the move, in words that follow "while". Undefined if it has settled. */
export function whyUnsettled(history: History): string | undefined {
  const shrinking = whyShrinking(history);
  if (shrinking) return `still shrinking, with ${shrinking}`;
  const growing = whyGrowing(history);
  if (growing) return `still growing, with ${growing}`;
  return hasMovingTraffic(history) ? "HPAs could still follow the traffic" : undefined;
}
