import { sumOf } from "../../../base/sum.js";
import { hoursPerMonth } from "../../../base/wording.js";
import { liveNodes } from "../explain/growth.js";
import { finishingPods, whyUnsettled } from "../explain/settled.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { costPerHour, priceAt } from "./cost.js";
import { unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

/** A load or a price that ends within this share of where it began has come back. For a price it is a share of the mean. */
const likeShare = 0.05;

const onlyOfTheRun = unseen("a phase has none");

const jobsHoldNodes = "Jobs that end within a month held nodes";

const requestOf = (pods: Iterable<PodLife>, resource: string): number =>
  sumOf(pods, ({ shape }) => shape.requests[resource] ?? 0);

/**
 * Whether Jobs that began before this time, and end within a month, hold a part of the price that matters. Their part of
 * a node's price is their largest share of what its pods request.
 */
function restsOnJobs(history: History, bornBefore: number): boolean {
  const held = liveNodes(history).reduce((sum, node) => {
    const jobs = finishingPods([node], hoursPerMonth * 3600).filter(({ bornAt }) => bornAt < bornBefore);
    const resources = jobs.flatMap(({ shape }) => Object.keys(shape.requests));
    const shares = resources.map((name) => requestOf(jobs, name) / requestOf(node.pods, name) || 0);
    return sum + node.pricePerHour * Math.max(0, ...shares);
  }, 0);
  return held > likeShare * history.cluster.total.price.value;
}

const ends = new WeakMap<History, { eventCount: number; why: string | undefined }>();

/** Each group asks too, and the answer takes a look at every node. */
function whyUnsettledAtEnd(history: History): string | undefined {
  const { eventCount } = history.log;
  if (ends.get(history)?.eventCount !== eventCount)
    ends.set(history, {
      eventCount,
      why: whyUnsettled(history) ?? (restsOnJobs(history, Infinity) ? jobsHoldNodes : undefined),
    });
  const why = ends.get(history)?.why;
  return why && `the run ended while ${why}`;
}

function haveComeBack(pairs: [start: number, end: number][]): boolean {
  const moved = sumOf(pairs, ([start, end]) => Math.abs(end - start));
  return moved <= likeShare * sumOf(pairs, ([start]) => start) + 1e-9;
}

/** A workload's load is its traffic if it has any, and otherwise the pods that it wants. */
function hasLoadComeBack({ history: { cluster, now }, from }: View): boolean {
  const { traffic } = cluster.total;
  const sized = [...cluster.byWorkload].filter(([name]) => !traffic.has(name));
  return (
    haveComeBack([...traffic.values()].map(({ demand }) => [demand.at(from), demand.at(now)])) &&
    haveComeBack(
      sized.map(([, { bound, pending }]) => [
        bound.before(from) + pending.before(from),
        bound.value + pending.value,
      ]),
    )
  );
}

/** What the cluster costs for as long as the last load holds. */
export function settledCostPerHour(view: View): Figure {
  if (view.isPhase) return onlyOfTheRun;
  const why = whyUnsettledAtEnd(view.history);
  return why ? unseen(why) : priceAt(view, view.history.now);
}

/** The mean cost, if the measured time could follow itself over and over. */
export function cycleCostPerHour(view: View): Figure {
  if (view.isPhase) return onlyOfTheRun;
  const { history, from } = view;
  const { price } = history.cluster.total;
  if (!hasLoadComeBack(view)) return unseen("the load did not end where it began");
  if (restsOnJobs(history, from)) return unseen(`throughout the run, ${jobsHoldNodes}`);
  // An earlier release did not say, and then only an empty cluster is known to have been settled.
  if (!(history.beganSettled ?? price.at(from) === 0))
    return unseen("the cluster had not settled when measuring began; add warmUp: settled");
  const mean = price.area({ from, to: history.now }) / (history.now - from) || 0;
  // By the mean, one node more or less at night does not undo a whole day.
  if (Math.abs(price.value - price.at(from)) > likeShare * mean + 1e-9)
    return unseen("the cluster did not end at the price at which it began");
  return !haveComeBack([[view.wholeTo - from, view.to - from]])
    ? unseen("the sweep counts only a part of the run")
    : costPerHour(view);
}

/** The figures that a month can be made of. The first that was seen is taken. */
export const monthFigures = ["cycleCostPerHour", "settledCostPerHour"] as const;
