import { sumOf } from "../../../base/sum.js";
import { drainRuleOf } from "../../../autoscaler/drain-rules.js";
import type { DrainRule } from "../../../autoscaler/drain-rules.js";
import { liveNodes } from "../../judge/explain/growth.js";
import { budgetsOver } from "../../judge/history/budgets.js";
import { History } from "../../judge/history/history.js";
import type { Span } from "../../judge/history/level.js";
import type { NodeLife, PodLife } from "../../judge/history/tally.js";
import type { RunEvent } from "../../record/events.js";

export type Amounts = Record<string, number>;

export interface SampledPod {
  pod: PodLife;
  /** The rule by which the pod holds its node. */
  rule: DrainRule | undefined;
  /** The ids of the budgets that allow no eviction of the pod. */
  spentBudgets: string[];
}

export interface SampledNode {
  group: string;
  pricePerHour: number;
  allocatable: Amounts;
  /** What the DaemonSets leave of that. */
  room: Amounts;
  /** Without those of DaemonSets, and those that the autoscaler takes as absent. */
  pods: SampledPod[];
}

/** The provider's nodes at one moment. */
export interface Sample {
  at: number;
  nodes: SampledNode[];
}

const sampleCount = 120;

function sampled(history: History, node: NodeLife, group: string): SampledNode {
  const { pricePerHour, allocatable, daemonRequested } = node;
  const tenants = [...node.pods].filter(
    (pod) => !pod.isDaemon && !pod.isExpendable && pod.endedAt === undefined,
  );
  const pods = tenants.map((pod): SampledPod => {
    const budgets = budgetsOver(history, pod);
    const drained = { ...pod.shape, namespace: pod.id.split("/")[0], hasBudget: budgets.length > 0 };
    return {
      pod,
      rule: drainRuleOf(drained, history.tuning.flags),
      spentBudgets: budgets.filter(({ allowed }) => allowed === 0).map(({ id }) => id),
    };
  });
  const daemons = [...node.pods].filter(({ isDaemon }) => isDaemon).length;
  const taken: Amounts = { ...daemonRequested, pods: daemons };
  const room = Object.entries(allocatable).map(
    ([name, amount]) => [name, amount - (taken[name] ?? 0)] as const,
  );
  return { group, pricePerHour, allocatable, room: Object.fromEntries(room), pods };
}

/** Adds a run's events up, and looks at its nodes at even times within the span. */
export async function sampleRun(
  events: AsyncIterable<RunEvent> | Iterable<RunEvent>,
  { from, to }: Span,
): Promise<{ history: History; samples: Sample[] }> {
  const history = new History();
  const samples: Sample[] = [];
  const nextAt = (): number => from + ((samples.length + 0.5) * (to - from)) / sampleCount;
  for await (const event of events) {
    while (samples.length < sampleCount && event.at > nextAt())
      samples.push({
        at: nextAt(),
        nodes: liveNodes(history).flatMap((node) =>
          node.group === undefined ? [] : sampled(history, node, node.group),
        ),
      });
    history.apply(event);
  }
  return { history, samples };
}

export const meanOver = (samples: Sample[], amountOf: (sample: Sample) => number): number =>
  sumOf(samples, amountOf) / samples.length || 0;
