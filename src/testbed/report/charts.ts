import { sum } from "../../base/sum.js";
import { measuredSpanOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Chart, Charts, Values } from "./chart-data.js";
import { joinMarks, marksOf } from "./marks.js";

type Named = [name: string, result: Result];

const totalNodesOf = ({ timeline: { totalNodes, at, nodes } }: Result): number[] =>
  totalNodes ?? at.map((_, index) => sum(nodes.map(({ counts }) => counts[index] ?? 0)));

/** Counts the cost from where the measuring began, so that the line ends at the run's figure. */
function measuredCost(result: Result): Values {
  const { at, cost } = result.timeline;
  const span = measuredSpanOf(result);
  const before = (cost.at(-1) ?? 0) - (result.figures.cost ?? 0);
  return cost.map((value, index) =>
    span && result.figures.cost !== null && (at[index] ?? 0) >= span.from
      ? Number(Math.max(0, value - before).toPrecision(6))
      : null,
  );
}

/** The largest group lies lowest, and each group has the same colour in all runs. */
function stacks(runs: Named[]): Chart[] {
  const ranked = runs.map(([, { timeline }]) =>
    timeline.nodes.toSorted((a, b) => sum(b.counts) - sum(a.counts)),
  );
  const order = [...new Set(ranked.flat().map(({ group }) => group))];
  return runs.map(([name, result], run) => ({
    title: name ? `Nodes by group in ${name}` : "Nodes by group",
    lines: [
      { label: "total", run, values: totalNodesOf(result) },
      ...(ranked[run] ?? [])
        .map(({ group, counts }) => ({
          label: group,
          run,
          values: counts,
          group,
          colour: order.indexOf(group),
        }))
        .sort((a, b) => a.colour - b.colour),
    ],
  }));
}

/** Makes the charts of a single run, whose name is then empty, or of two runs that are compared. */
export function chartsOf(runs: Named[]): Charts {
  const prefixOf = (name: string): string => name && `${name}: `;
  function chart(
    title: string,
    pick: (result: Result) => Record<string, Values | undefined> | undefined,
  ): Chart {
    const lines = runs.flatMap(([name, result], run) => {
      const own = Object.entries(pick(result) ?? {});
      return own.flatMap(([label, values], index) =>
        values ? { label: prefixOf(name) + label, run, values, colour: run * own.length + index } : [],
      );
    });
    return { title, lines };
  }
  const against = (title: string, group: string | undefined): Chart =>
    chart(title, ({ timeline }) => {
      const { model, cluster } = timeline.observed?.find((each) => each.group === group) ?? {};
      return { model, cluster };
    });
  const [, ...groups] = runs[0]?.[1].timeline.observed ?? [];
  const isPair = runs.length > 1;
  const isGuessed = runs.some(([, { guessed }]) => "cost" in guessed);
  const charts = [
    against("Nodes of the model and of the real cluster", undefined),
    ...groups.map(({ group }, index) => ({
      ...against(`Nodes of ${group}, against the real cluster's`, group),
      onlyFor: index < 3 ? undefined : group,
    })),
    ...(isPair ? [chart("Nodes", (result) => ({ nodes: totalNodesOf(result) }))] : stacks(runs)),
    chart("Pods down after the loss of their node", ({ timeline }) => ({ down: timeline.podsDown })),
    chart("Pods waiting for a node", ({ timeline }) => ({ waiting: timeline.pendingPods })),
    chart("CPU use in cores, against the requests of Ready pods", ({ timeline }) => timeline.traffic),
    ...(isPair ? stacks(runs) : []),
    chart("CPU in cores, requested against allocatable", ({ timeline }) => timeline.cpu),
    chart("Memory in GiB, requested against allocatable", ({ timeline }) => timeline.memoryGiB),
    {
      ...chart(`Measured cost so far${isGuessed ? ", at guessed prices" : ""}`, (result) => ({
        cost: measuredCost(result),
      })),
      isMoney: true,
    },
    chart("The autoscaler's loop time in milliseconds", ({ timeline }) => ({
      loop: timeline.loopSeconds?.map((seconds) => seconds && Number((seconds * 1000).toPrecision(3))),
    })),
  ];
  // Setups take unequal times, so two runs are drawn from where each began to measure.
  const starts = runs.map(([, result]) => (isPair ? (measuredSpanOf(result)?.from ?? 0) : 0));
  const shifted = (time: number, run: number): number => Number((time - (starts[run] ?? 0)).toFixed(3));
  const spans = runs.flatMap(([, result], run) => {
    const span = measuredSpanOf(result);
    return span ? { from: shifted(span.from, run), to: shifted(span.to, run) } : [];
  });
  return {
    times: runs.map(([, { timeline }], run) => timeline.at.map((time) => Math.max(0, shifted(time, run)))),
    measured: spans[0] && {
      from: Math.min(...spans.map(({ from }) => from)),
      to: Math.max(...spans.map(({ to }) => to)),
    },
    marks: joinMarks(
      runs.map(([name, result], run) => [
        name,
        marksOf(result)
          .map((mark) => ({ ...mark, at: shifted(mark.at, run) }))
          // The start of the measured time is rounded, and its first phase may lie just before that.
          .flatMap((mark) => (mark.at > -0.1 ? { ...mark, at: Math.max(0, mark.at) } : [])),
      ]),
    ),
    charts: charts.filter(({ lines }) => lines.some(({ values }) => values.some((value) => value !== null))),
  };
}
