import { sumOf } from "../../../base/sum.js";
import { plural } from "../../../base/wording.js";
import { unservedIn } from "../figures/unserved.js";
import type { History } from "../history/history.js";
import { within } from "../history/level.js";
import type { Level } from "../history/level.js";
import type { Tally } from "../history/tally.js";
import { podsDownIn } from "./outages.js";
import type { Result } from "./result-schema.js";

type Compared = NonNullable<Result["timeline"]["observed"]>[number];

const maxSamples = 2000;
const maxLines = 100;

function loopSecondsOf(
  { metrics, measuredFrom = 0, now }: History,
  times: number[],
): Result["timeline"]["loopSeconds"] {
  const { loopSamples, pausing } = metrics;
  if (loopSamples.length === 0 || pausing.area({ from: measuredFrom, to: now }) > 0) return undefined;
  let last: number | null = null;
  return times.map((to, index) => {
    const ended = within(loopSamples, { from: times[index - 1] ?? to, to }).map(({ slowest }) =>
      Number(slowest.toPrecision(3)),
    );
    const shown = ended.length > 0 ? Math.max(...ended) : last;
    last = ended.at(-1) ?? last;
    return shown;
  });
}

/** Each sample of a count is the highest since the one before, so that no short peak falls between two. */
export function timelineOf(history: History): Result["timeline"] {
  const { cluster, now, run, observed } = history;
  const count = Math.min(maxSamples, Math.ceil((now * 4) / run.speed)) || 1;
  const times = Array.from({ length: count + 1 }, (_, index) => (now * index) / count);
  const peaks = (level: Level): number[] =>
    times.map((to, index) =>
      level
        .points({ from: times[index - 1] ?? to, to })
        .slice(1)
        .reduce((most, { value }) => Math.max(most, value), level.at(to)),
    );
  const rounded = (read: (time: number) => number): number[] =>
    times.map((time) => Number(read(time).toPrecision(6)));
  const { total } = cluster;
  const down = podsDownIn(history);
  const traffic = [...total.cpuUse.values()];
  const whole = { from: 0, to: now };
  const used = [...cluster.byGroup].filter(([, { nodes }]) => nodes.peak(whole) > 0);
  const ranked =
    used.length > maxLines
      ? used.toSorted(([, a], [, b]) => b.nodes.area(whole) - a.nodes.area(whole))
      : used;
  const rest = used.length > maxLines ? ranked.slice(maxLines - 1) : [];
  const others = {
    group: plural(rest.length, "other group"),
    counts: rounded((time) => sumOf(rest, ([, { nodes }]) => nodes.at(time))),
  };
  const isKnown = times.map((time) => observed.spans.some(({ from, to }) => from <= time && time <= to));
  const compared = ([group, tally]: [string | undefined, Tally]): Compared => ({
    group,
    model: peaks(tally.nodes),
    cluster: peaks(tally.observed).map((count, index) => (isKnown[index] ? count : null)),
  });
  const gapOf = ({ model, cluster }: Compared): number =>
    model.reduce((sum, count, index) => sum + Math.abs(count - (cluster[index] ?? count)), 0);
  const groups = (observed.isByGroup ? [...cluster.byGroup] : [])
    .filter(([, tally]) => tally.nodes.peak(whole) + tally.observed.peak(whole) > 0)
    .map(compared)
    .sort((a, b) => gapOf(b) - gapOf(a));
  return {
    at: times.map((time) => Number(time.toFixed(3))),
    pendingPods: peaks(total.pending),
    podsDown: down && peaks(down),
    totalNodes: peaks(total.nodes),
    cost: rounded((to) => total.price.area({ from: 0, to }) / 3600),
    nodes: [
      ...ranked
        .slice(0, ranked.length - rest.length)
        .map(([group, { nodes }]) => ({ group, counts: peaks(nodes) })),
      ...(rest.length > 0 ? [others] : []),
    ],
    ...(observed.spans.length > 0 && {
      observed: [compared([undefined, total]), ...groups.slice(0, maxLines)],
    }),
    loopSeconds: loopSecondsOf(history, times),
    cpu: {
      requested: rounded((time) => total.usedCpu.at(time)),
      allocatable: rounded((time) => total.cpu.at(time)),
    },
    ...(traffic.length > 0 && {
      traffic: {
        used: rounded((time) => sumOf(traffic, ({ demand }) => demand.at(time))),
        ready: rounded((time) => sumOf(traffic, ({ supply }) => supply.at(time))),
        // A mean since the sample before, so that no short lack falls between two.
        unserved: rounded((to) =>
          to > 0 ? unservedIn(traffic, { from: to - now / count, to }) / (now / count) : 0,
        ),
      },
    }),
    memoryGiB: {
      requested: rounded((time) => total.usedMemory.at(time) / 2 ** 30),
      allocatable: rounded((time) => total.memory.at(time) / 2 ** 30),
    },
  };
}

/** The steps' own faults, and marks for what the simulation did. Faults of one kind and group within 10 s share a mark, at the time of the last. */
export function faultsOf({ cloud, cluster, now }: History): Result["faults"] {
  const marks: Result["faults"] = cloud.faults.map(({ at, label }) => ({ at, label }));
  const counters = [...cluster.byGroup].flatMap(([group, { failedLaunches, interruptions }]) => [
    { group, label: "failed launches", level: failedLaunches },
    { group, label: "interruptions", level: interruptions },
  ]);
  for (const { group, label, level } of counters) {
    const bursts: { from: number; at: number; before: number; after: number }[] = [];
    const [first, ...points] = level.points({ from: 0, to: now });
    for (const { at, value } of points) {
      const last = bursts.at(-1);
      if (last && at - last.from < 10) Object.assign(last, { at, after: value });
      else bursts.push({ from: at, at, before: last?.after ?? first?.value ?? 0, after: value });
    }
    for (const { at, before, after } of bursts)
      marks.push({ at, label: `${label}: ${after - before}`, group });
  }
  return marks.sort((a, b) => a.at - b.at);
}
