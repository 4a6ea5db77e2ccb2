import fc from "fast-check";
import { expect, test } from "vitest";
import { figureNames } from "../../../src/testbed/judge/figures/figures.js";
import { historyOf } from "../../../src/testbed/judge/history/history.js";
import { resultOf } from "../../../src/testbed/judge/result/result.js";
import { groupFacts, story } from "../../support/events.js";

const time = fc.integer({ min: 0, max: 1000 });
const lasting = fc.integer({ min: 1, max: 400 });
const runs = fc.record({
  speed: fc.constantFrom(1, 1, 3, 30),
  isMeasuredLate: fc.boolean(),
  steps: fc.array(fc.tuple(time, fc.constantFrom("up", "down")), { minLength: 1, maxLength: 4 }),
  nodes: fc.array(fc.tuple(time, lasting, fc.constantFrom("a", "b")), { minLength: 1, maxLength: 5 }),
  rescales: fc.array(fc.tuple(time, fc.nat(5), fc.constantFrom("up", "down")), { maxLength: 4 }),
  pods: fc.array(
    fc.tuple(time, lasting, lasting, fc.constantFrom("evicted", "deleted"), fc.constantFrom("x", "y")),
    { minLength: 1, maxLength: 8 },
  ),
});

/** A log of 1,200 s, without its end. */
function logOf({ speed, isMeasuredLate, steps, nodes, pods, rescales }) {
  const run = story({
    speed,
    groups: ["a", "b"].map((id) => groupFacts(id)),
    measureFrom: isMeasuredLate ? "s0" : undefined,
  });
  const script: [number, () => void][] = [];
  const at = (seconds, act) => seconds < 1200 && script.push([seconds, () => act(seconds)]);
  steps.forEach(([start, direction], index) => at(start, (now) => run.step(now, `s${index}`, direction)));
  nodes.forEach(([start, life, group], index) => {
    at(start, (now) => run.node(now, `n${index}`, { group }));
    at(start + life, (now) => run.emit(now, "node-gone", { name: `n${index}` }));
  });
  pods.forEach(([start, wait, life, how, workload], index) => {
    const id = `p${index}`;
    at(start, (now) => run.pod(now, id, { workload }));
    at(start + wait, (now) => {
      const node = [...run.history.cluster.nodes.values()].find(({ goneAt }) => goneAt === undefined);
      if (node) run.bind(now, id, node.name);
    });
    at(start + wait + life, (now) => run.emit(now, "pod-ended", { id, how }));
  });
  for (const [start, count, direction] of rescales)
    at(start, (now) => {
      run.emit(now, "wanted", { workload: "x", count });
      run.emit(now, "load", { direction, isFromOutside: true });
    });
  for (const [, act] of script.sort(([a], [b]) => a - b)) act();
  return run.events;
}

const closed = (events) => [...events, { type: "end", at: 1200, events: events.length + 1 }];
const judge = async ([first, ...rest], thresholds) =>
  resultOf(await historyOf([{ ...first, thresholds }, ...rest]));

/** For every figure at every scope, the bounds that the whole log only just misses. */
async function nearMisses(events) {
  const result = await judge(events, []);
  const scopes: any[] = [
    [undefined, result.figures],
    ...result.phases.map(({ name, figures }) => [`phases.${name}`, figures]),
    ...["workloads", "groups"].flatMap((part) =>
      Object.entries(result[part]).map(([name, figures]) => [`${part}.${name}`, figures]),
    ),
  ];
  const thresholds = scopes.flatMap(([scope, figures]) =>
    figureNames
      .filter((figure) => figure in figures)
      .flatMap((figure) => [
        { scope, figure, max: (figures[figure] ?? Infinity) - 1e-6 },
        { scope, figure, min: (figures[figure] ?? -Infinity) + 1e-6 },
      ]),
  );
  const judged = (await judge(events, thresholds)).thresholds;
  return thresholds.filter((_, index) => !judged[index].met);
}

// The three properties have one seed, and so the same runs.
const missesByRun = new Map<string, any[]>();

function check(damages, damage) {
  const property = fc.asyncProperty(runs, damages, async (run, how) => {
    const events = logOf(run);
    const misses = missesByRun.get(JSON.stringify(run)) ?? (await nearMisses(closed(events)));
    missesByRun.set(JSON.stringify(run), misses);
    expect(misses.length).toBeGreaterThan(30);
    const { thresholds } = await judge(damage(events, how), misses);
    // A lower bound inside a maximum is no pass either: its verdict says so.
    expect(
      thresholds.filter(({ met, trusted, verdict }) => met && trusted && verdict !== "inconclusive"),
    ).toEqual([]);
  });
  return fc.assert(property, { seed: 18, numRuns: 300 });
}

test("cutting a log never turns a miss into a trusted pass", () =>
  check(fc.nat(), (events, place) => events.slice(0, 1 + (place % events.length))));

test("nor does losing lines from its middle", () =>
  check(fc.tuple(fc.nat(), lasting), (events, [place, count]) => {
    const first = 1 + (place % (events.length - 1));
    return closed(events).toSpliced(first, Math.min(count, events.length - first));
  }));

const gaps = fc.record({
  source: fc.constantFrom("nodes", "pods", "workloads"),
  from: time,
  seconds: fc.integer({ min: 2, max: 400 }),
  isRelisted: fc.boolean(),
});

test("nor does a gap, after which a watch tells late of what it missed, or only of what is still there", () =>
  check(gaps, (events, { source, from, seconds, isRelisted }) => {
    const to = from + seconds;
    const isMissed = ({ type, at, isFromOutside }) =>
      (source === "workloads" ? type === "wanted" || isFromOutside : type.startsWith(source.slice(0, -1))) &&
      at >= from &&
      at < to;
    const missed = events.filter(isMissed);
    const saw = (pattern, key) =>
      missed.some(({ type, id, name }) => pattern.test(type) && (id ?? name) === key);
    const cameAndWent = ({ id, name }) => saw(/^(pod|node)$/, id ?? name) && saw(/ended|gone/, id ?? name);
    const told = missed
      .filter((event) => !isRelisted || !cameAndWent(event))
      .map((event) => ({ ...event, at: to, ...(isRelisted && event.how && { how: "deleted" }) }));
    const seen = events.filter((event) => !isMissed(event));
    return closed([
      ...seen.filter(({ at }) => at <= from),
      { type: "gap", at: from, source, reason: "reset", since: from },
      ...seen.filter(({ at }) => at > from && at < to),
      ...(to < 1200 ? [{ type: "gap-end", at: to, source }, ...told] : []),
      ...seen.filter(({ at }) => at >= to),
    ]);
  }));
