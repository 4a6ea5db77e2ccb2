import { expect, test } from "vitest";
import { whyUnsettled } from "../../../src/testbed/judge/explain/settled.js";
import { groupFacts, names, story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

/** Each node costs $2,628 a month. */
function busy(count, options = {}, cpu = 3) {
  const run = story(options);
  for (const name of names("n", count)) {
    run.node(0, name);
    run.pod(0, `on-${name}`, { requests: { cpu } });
    run.bind(0, `on-${name}`, name);
  }
  return run;
}
const remove = (run, at, name) => {
  run.doom(at, name);
  run.emit(at, "node-gone", { name });
};

/** One of two pods goes at 100 s, and its node at `goneAt`, if that is given. */
function falling(goneAt?) {
  const run = busy(2, { measureFrom: "fall" });
  run.step(100, "fall", "down");
  run.emit(100, "pod-ended", { id: "on-n1", how: "deleted" });
  if (goneAt) remove(run, goneAt, "n1");
  return ended(run, 600);
}

test("a run that ends while shrinking says so, in place of a month", () => {
  const { figures, summary } = falling().result;
  expect([figures.settledCostPerHour, figures.cycleCostPerHour]).toEqual([null, null]);
  expect(summary.join()).toContain(
    "No cost per month is given, as the run ended while still shrinking, with 1 node waiting",
  );
});

test("a fall that has settled has the month of its end, and not that of its mean", () => {
  expect(falling(500).result.summary.join()).toContain("the cluster would cost $2,628 a month");
});

test("a sweep has a month only where both sides have settled", async () => {
  const twice = (goneAt?) => [falling(goneAt), falling(goneAt)];
  const summaryOf = async (base) =>
    (await merged(sweepOf({ base, soon: twice(200) }))).read("summary.md").replaceAll("\\", "");
  expect(await summaryOf(twice(500))).toMatch(
    /costs 33.3% less in the measured time.*once settled, it costs the same, \$2,628 a month/,
  );
  const open = await summaryOf(twice());
  expect(open).toMatch(/no cost per month for base: in 2 of 2 runs, the run ended while still shrinking/);
  expect(open).not.toMatch(/saves .* a month/);
});

test.each([
  [true, 3.6 * 1.5],
  [false, null],
])("a load that comes back is a cycle if the start was settled: %s", (isSettled, perHour) => {
  const run = busy(1, { measureFrom: "rise" });
  run.step(100, "rise", "up");
  run.emit(100, "measuring", { isSettled });
  run.pod(101, "extra");
  run.node(200, "m");
  run.bind(200, "extra", "m");
  run.emit(300, "pod-ended", { id: "extra", how: "deleted" });
  remove(run, 700, "m");
  expect(run.end(1100).figures).toMatchObject({
    cycleCostPerHour: perHour && expect.closeTo(perHour),
    settledCostPerHour: 3.6,
  });
});

test.each([
  [
    "an instance boots",
    (run) =>
      run.emit(900, "instances", {
        groups: { web: { booting: 1, neverRegister: 0, failed: {}, examples: {} } },
      }),
    /growing/,
  ],
  ["a pod that fits a group waits", (run) => run.pod(900, "p"), /growing/],
  ["a pod that fits none waits", (run) => run.pod(900, "p", { requests: { cpu: 48 } }), /^$/],
  [
    "60 workloads that fit none wait",
    (run) =>
      names("w", 60).forEach((workload) => run.pod(900, workload, { workload, requests: { cpu: 48 } })),
    /^$/,
  ],
  [
    "a pod is stopping",
    (run) => run.emit(990, "pod-ended", { id: "on-n1", how: "deleted", isStopping: true }),
    /shrinking/,
  ],
  [
    "a controller makes its pods one by one",
    (run) => {
      run.emit(900, "wanted", { workload: "app", count: 25 });
      run.pod(900, "next", { requests: { cpu: 0.1 } });
      run.bind(900, "next", "n0");
    },
    /22 pods yet to be made/,
  ],
  ["a node is empty", (run) => run.node(900, "e"), /shrinking/],
  [
    "traffic has just changed",
    (run) => run.emit(900, "traffic", { series: "app", value: 1, perSecond: 0 }),
    /HPAs/,
  ],
  [
    "traffic changed long ago",
    (run) => run.emit(100, "traffic", { series: "app", value: 1, perSecond: 0 }),
    /^$/,
  ],
])("whether a cluster has settled when %s", (_, change, words) => {
  const run = busy(2);
  change(run);
  run.emit(1000, "tick");
  expect(whyUnsettled(run.history) ?? "").toMatch(words);
});

test("a node that the autoscaler could not empty is not settled until it has seen the room that came since", () => {
  const run = busy(2, {}, 1.5);
  run.pod(0, "filler", { requests: { cpu: 2 } });
  run.bind(0, "filler", "n1");
  const judge = (at) => {
    for (const name of ["n0", "n1"])
      run.emit(at, "note", {
        by: "autoscaler",
        subject: `node/${name}`,
        reason: "no-place-to-move",
        message: "no",
      });
  };
  judge(900);
  run.emit(910, "pod-ended", { id: "filler", how: "deleted" });
  expect(whyUnsettled(run.history)).toMatch(/shrinking/);
  judge(1200);
  expect(whyUnsettled(run.history)).toBeUndefined();
});

test.each([
  [2, 0.5, 0, 1],
  [6, 1.5, 0, 3],
  [6, 0.5, 4, 2],
])(
  "of %i stuck nodes with a pod of %d cores and a minimum of %i, %i could go",
  (count, cpu, min, freeable) => {
    const run = busy(count, { groups: [groupFacts("web", { min })] }, cpu);
    run.emit(0, "budget", { id: "default/all", matchLabels: {}, allowed: 0 });
    for (const pod of run.history.cluster.pods.values()) pod.id = `default/${pod.id}`;
    expect(run.end(1000).stuck).toMatchObject([
      { nodes: { length: count }, freeable, costPerMonth: expect.closeTo(2628 * freeable) },
    ]);
  },
);

test("a node that is needed does not wait for its system pod's timer", () => {
  const run = story({ versions: { autoscaler: "1.35.0" } });
  run.node(0, "n");
  run.pod(0, "kube-system/dns", { requests: { cpu: 0.1 } });
  run.bind(0, "kube-system/dns", "n");
  run.emit(3000, "tick");
  expect(whyUnsettled(run.history)).toBeUndefined();
});

test.each([
  ["ten minutes", 600, /12 pods of Jobs yet to finish/, null],
  ["eight hours", 8 * 3600, /^$/, null],
  ["a year", 365 * 86_400, /^$/, expect.closeTo(3.6 * 13)],
])("a Job of %s that runs from start to end", (_, runsFor, words, perHour) => {
  const run = busy(1, { measureFrom: "today" });
  for (const name of names("job", 12)) {
    run.node(0, name);
    run.pod(0, name, { workload: "job", requests: { cpu: 3 }, runsFor });
    run.bind(0, name, name);
  }
  run.step(100, "today");
  run.emit(100, "measuring", { isSettled: true });
  expect(whyUnsettled(run.history) ?? "").toMatch(words);
  expect(run.end(200).figures).toMatchObject({ cycleCostPerHour: perHour, settledCostPerHour: perHour });
});

test("a small Job among other pods takes no month away", () => {
  const run = busy(10);
  run.pod(0, "job", { workload: "job", requests: { cpu: 0.1 }, runsFor: 3 * 3600 });
  run.bind(0, "job", "n0");
  expect(run.end(200).figures.settledCostPerHour).toBeCloseTo(36);
});

test("a short spike that leaves nodes behind is no cycle", () => {
  const run = busy(10, { measureFrom: "day" });
  run.step(100, "day", "up");
  run.emit(100, "measuring", { isSettled: true });
  for (const name of names("m", 90)) run.node(1000, name);
  for (const name of names("m", 86)) remove(run, 1010, name);
  expect(run.end(1100).figures.cycleCostPerHour).toBeNull();
});

test("a day that ends one node off is still a cycle", () => {
  const run = busy(10, { measureFrom: "day" });
  run.step(100, "day", "up");
  run.emit(100, "measuring", { isSettled: true });
  for (const name of names("m", 30)) run.node(101, name);
  for (const name of names("m", 29)) remove(run, 600, name);
  expect(run.end(1100).figures.cycleCostPerHour).toBeCloseTo(3.6 * 25.5, 0);
});

test("a surge that leaves a node behind for good is no cycle", () => {
  const run = busy(1, { measureFrom: "rise" });
  run.step(100, "rise", "up");
  run.emit(100, "measuring", { isSettled: true });
  run.node(200, "m", { marks: { "cluster-autoscaler.kubernetes.io/scale-down-disabled": "true" } });
  expect(run.end(1100).figures).toMatchObject({ cycleCostPerHour: null, settledCostPerHour: 7.2 });
});
