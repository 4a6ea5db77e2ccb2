import type { Result } from "../judge/result/result-schema.js";

type Values = (number | null)[];

/** What assets/report.js draws. Each line names its run, whose times it shares. */
export interface Charts {
  times: number[][];
  marks: { at: number; kind: string; label: string }[];
  charts: { title: string; lines: { label: string; run: number; values: Values }[] }[];
}

const mostMarks = 2000;

function marksOf(prefix: string, { faults, decisions, observed }: Result): Charts["marks"] {
  const { worst } = observed ?? {};
  const marks = [
    ...(worst ? [{ at: worst.from, kind: "fault", label: `${worst.group ?? "it"} differs most` }] : []),
    ...faults.map(({ at, label }) => ({ at, kind: "fault", label })),
    ...decisions
      .filter(({ kind }) => kind !== "eviction" && kind !== "rescale")
      .map(({ at, kind, group, count, reason }) => ({
        at,
        kind,
        label:
          kind === "scale-up"
            ? `${group} +${count}`
            : kind === "failure"
              ? `${group} ${reason}`
              : `${kind} ${group ?? ""}`.trim(),
      })),
  ];
  // Routine marks are thinned out; trouble never gives way to them.
  const isRoutine = ({ kind }: { kind: string }): boolean => kind.startsWith("scale-");
  const thinned = (list: typeof marks): typeof marks =>
    list.filter((_, index) => index % Math.ceil(list.length / mostMarks) === 0);
  return [...thinned(marks.filter((mark) => !isRoutine(mark))), ...thinned(marks.filter(isRoutine))].map(
    ({ at, kind, label }) => ({
      at: Number(at.toFixed(2)),
      kind,
      label: (prefix + label).slice(0, 60),
    }),
  );
}

export function chartsOf(runs: [prefix: string, result: Result][]): Charts {
  const chart = (
    title: string,
    pick: (timeline: Result["timeline"]) => [string, Values][],
  ): Charts["charts"][number] => ({
    title,
    lines: runs.flatMap(([prefix, { timeline }], run) =>
      pick(timeline).map(([label, values]) => ({ label: prefix + label, run, values })),
    ),
  });
  const against = (title: string, group: string | undefined): Charts["charts"][number] =>
    chart(title, ({ observed }) => {
      const { model, cluster } = observed?.find((each) => each.group === group) ?? {};
      return model && cluster ? Object.entries({ model, cluster }) : [];
    });
  const [, ...groups] = runs[0]?.[1].timeline.observed ?? [];
  const byGroup = groups.map(({ group }) => against(`Nodes of ${group}, against the real cluster's`, group));
  const charts = [
    against("Nodes of the model and of the real cluster", undefined),
    ...byGroup.slice(0, 3),
    chart("Traffic in cores, against the requests of Ready pods", ({ traffic }) =>
      Object.entries(traffic ?? {}),
    ),
    chart("Pending pods", ({ pendingPods }) => [["pending", pendingPods]]),
    chart("Nodes by group", ({ nodes }) => nodes.map(({ group, counts }) => [group, counts])),
    chart("CPU, requested against allocatable", ({ cpu }) => Object.entries(cpu ?? {})),
    chart("Memory in GiB, requested against allocatable", ({ memoryGiB }) => Object.entries(memoryGiB ?? {})),
    chart("Cost so far", ({ cost }) => [["cost", cost]]),
    ...byGroup.slice(3),
  ];
  return {
    times: runs.map(([, { timeline }]) => timeline.at),
    marks: runs.flatMap(([prefix, result]) => marksOf(prefix, result)),
    charts: charts.filter(({ lines }) => lines.length > 0),
  };
}
