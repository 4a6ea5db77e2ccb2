import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { explainPod } from "../explain/pod.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { hadChance } from "./unbound.js";

/** Pods of one workload that could never run. They count as never bound, and are in no wait. */
export interface SetAside {
  workload: string;
  pods: number;
  cause: string;
  message: string;
  /** They had no node in the dump or in the baseline either, so no change under test is to blame. */
  isExpected: boolean;
}

/** What is wrong with the pod itself. A full group or a stock-out is not, as it may be the very thing under test. */
const hopeless = new Set([
  "fits-no-group",
  "missing-toleration",
  "gated",
  "other-scheduler",
  "unbound-claim",
  "missing-claim",
  "expendable",
]);

const pendingInDump = { code: "pending-in-dump", message: "it had no node in the dump, and got none" };

const unboundIn = (pods: PodLife[], now: number): PodLife[] =>
  pods.filter((pod) => pod.boundAt === undefined && hadChance(pod, now));

/** Returns the pods that this run, taken by itself, shows could never run. */
export function setAsideIn(history: History): SetAside[] {
  const { cluster, now, measuredFrom = Infinity } = history;
  return [...cluster.byWorkload].flatMap(([workload, tally]) => {
    const unbound = unboundIn(tally.pods, now).filter(({ endedAt = Infinity }) => endedAt > measuredFrom);
    const kinds = [...groupBy(unbound, ({ shape }) => shape).values()].flatMap((alike) => {
      const dumped = alike.filter((pod) => cluster.pendingInDump.has(pod));
      const wasInDump = dumped.length > 0;
      const reason = explainPod(history, alike[0]).reasons.find(({ code }) => hopeless.has(code));
      if (reason) return { pods: alike.length, wasInDump, ...reason };
      // While the dump's pod gets no node, more of its kind cannot either. It shows nothing about those that come after it.
      const shownUntil = dumped.reduce((last, { endedAt = Infinity }) => Math.max(last, endedAt), -Infinity);
      const pods = alike.filter(({ bornAt }) => bornAt < shownUntil).length;
      // The dump excuses only its own pods here, as a full group may be what keeps the others waiting.
      return wasInDump ? { pods, wasInDump: pods === dumped.length, ...pendingInDump } : [];
    });
    if (!kinds[0]) return [];
    const pods = sumOf(kinds, (kind) => kind.pods);
    return {
      workload,
      pods,
      cause: kinds[0].code,
      message: kinds[0].message,
      isExpected: kinds.every(({ wasInDump }) => wasInDump),
    };
  });
}

/** Picks the pods that the entries stand for. Of a workload's pods without a node, the oldest go first. */
export const podsSetAside = (
  { cluster, now, measuredFrom = 0 }: History,
  entries: SetAside[],
): Set<PodLife> =>
  new Set(
    entries.flatMap(({ workload, pods }) =>
      unboundIn(cluster.byWorkload.get(workload)?.pods ?? [], now)
        .filter(({ endedAt = Infinity }) => endedAt > measuredFrom)
        .slice(0, pods),
    ),
  );
