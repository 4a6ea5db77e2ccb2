import { expect, test } from "vitest";
import { cronJob, deployment, job, timed } from "../../support/builders.js";
import { needKwok } from "../../support/lab.js";
import { run, withNodes } from "../../support/runs.js";

const small = { requests: { cpu: "10m" } };

/** By workload, the sorted seconds between two events of each pod. */
function between(events, first, second) {
  const began = new Map<string, number>(events(first).map(({ id, at }) => [id, at]));
  return (name) =>
    events(second)
      .filter(({ id }) => id.startsWith(`default/${name}`))
      .map(({ id, at }) => at - (began.get(id) ?? NaN))
      .sort((a, b) => a - b);
}
const about = (seconds, slack = 3) =>
  expect.toSatisfy((value) => value > seconds - 1 && value < seconds + slack);

test("pods take their times to start, to work and to stop, and none without them", async (context) => {
  needKwok(context);
  const bare = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "bare" },
    spec: job("", {}, small).spec.template.spec,
  };
  const manifests = [
    timed(deployment("cut", 1, { ...small, terminationGracePeriodSeconds: 20 }), { "stops-in": "1h" }),
    timed(job("work", { parallelism: 2, completions: 4 }, small), { "runs-for": "1m30s" }),
    timed(bare, { "runs-for": "0.5m" }),
    job("quick", {}, small),
  ];
  const { child, events, result } = run({
    ...withNodes(3),
    steps: [
      { pods: { name: "plain", count: 1 } },
      { pods: { name: "slow", count: 2, startsIn: "40s", stopsIn: "45s" } },
      { pods: { name: "range", count: 60, startsIn: { min: "20s", max: "80s" } } },
      { pods: { name: "tail", count: 100, startsIn: { p50: "20s", p99: "1m" } } },
      { apply: manifests },
      { sleep: "200s" },
      ...["plain", "slow", "cut"].map((name) => ({ delete: name })),
      { sleep: "1m" },
    ],
  });
  expect(await child).toMatchObject({ exitCode: 0 });
  const starts = between(events, "pod-bound", "pod-running");
  const works = between(events, "pod-running", "pod-ended");
  const stops = between(events, "pod-ended", "pod-gone");
  expect([starts("plain"), starts("slow")]).toEqual([[about(0)], [about(40), about(40)]]);
  expect([0, 30, 59].map((rank) => starts("range")[rank])).toEqual([
    about(20, 20),
    about(30, 40),
    about(60, 23),
  ]);
  expect([10, 50, 90].map((rank) => starts("tail")[rank])).toEqual([
    about(6, 12),
    about(15, 12),
    about(26, 30),
  ]);
  expect([works("quick"), works("bare"), works("work")]).toEqual([
    [about(0)],
    [about(30)],
    Array(4).fill(about(90)),
  ]);
  expect([stops("plain"), stops("cut"), stops("slow")]).toEqual([[], [about(20)], [about(45), about(45)]]);
  expect(result().workloads.work).toMatchObject({ pods: 4, podsNeverBound: 0, replacements: 0 });
});

test("runs with one seed give their pods the same times", async (context) => {
  needKwok(context);
  async function startsWith(seed) {
    const steps = [{ pods: { name: "web", count: 5, startsIn: { min: "20s", max: "5m" } } }, { sleep: "6m" }];
    const { child, events } = run({ ...withNodes(1), steps }, "--seed", seed);
    expect(await child).toMatchObject({ exitCode: 0 });
    return between(events, "pod-bound", "pod-running")("web");
  }
  const alike = (await startsWith("1")).map((seconds) => about(seconds - 2, 5));
  expect(alike).toHaveLength(5);
  expect(await startsWith("1")).toEqual(alike);
  expect(await startsWith("2")).not.toEqual(alike);
});

test("CronJobs fire by startAt, in their own zones, and Jobs that overlap lack no pod", async (context) => {
  needKwok(context);
  const work = (name) => timed(job(name, { parallelism: 2, completions: 2 }, small), { "runs-for": "90s" });
  const { provider, setup } = withNodes(1, { defaults: { bootDelay: "2m" } });
  const { child, events, result } = run({
    provider,
    startAt: "2025-07-04T01:58:30Z",
    // The second would have fired during the setup.
    setup: [
      {
        apply: [
          cronJob("0 4 4 7 *", work("oslo"), { timeZone: "Europe/Oslo" }),
          cronJob("30-58 1 * * *", work("early")),
        ],
      },
      ...setup,
    ],
    steps: [{ apply: cronJob("0-2 2 * * 5", work("often")) }, { sleep: "6m" }],
  });
  expect(await child).toMatchObject({ exitCode: 0 });
  const start = events("step").find(({ isSetup }) => !isSetup).at;
  const born = (name) => events("pod").flatMap(({ workload, at }) => (workload === name ? at - start : []));
  expect([born("oslo"), born("early")]).toEqual([[about(89, 4), about(89, 4)], []]);
  expect(born("often")).toEqual([89, 89, 149, 149, 209, 209].map((seconds) => about(seconds, 4)));
  const { workloads, fidelity } = result();
  expect([workloads.often, fidelity.notes]).toMatchObject([
    { pods: 6, podsNeverBound: 0, unavailablePodSeconds: about(0, 10) },
    [],
  ]);
});

test("where the time of day cannot be set, a CronJob's figures are untrusted", async () => {
  const { child, result } = run({
    ...withNodes(1),
    speed: 1,
    startAt: "01:50",
    steps: [{ apply: cronJob("0 2 * * *", job("j", {})) }],
  });
  expect(await child).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("startAt is ignored") });
  expect(result().fidelity).toMatchObject({
    trusted: false,
    notes: [expect.stringContaining("went by the machine's")],
  });
});

test("Jobs of the setup keep their time across startAt, and work on a lost node is done again", async (context) => {
  needKwok(context);
  const work = timed(job("work", { activeDeadlineSeconds: 600 }, small), { "runs-for": "100s" });
  const { provider, setup } = withNodes(1);
  const { child, events, result } = run({
    provider,
    startAt: "12:00",
    setup: [...setup, { apply: work }, { wait: { runningPods: 1 } }],
    steps: [
      { interrupt: { group: "web", notice: "80s" } },
      { scaleGroup: { group: "web", to: 1 } },
      { sleep: "5m" },
    ],
  });
  expect(await child).toMatchObject({ exitCode: 0 });
  expect(events("pod-ended").map(({ how }) => how)).toEqual(["failed", "succeeded"]);
  expect([result().figures.recoveryTime, events("job-failed")]).toEqual([about(40, 50), []]);
});

test("Jobs that overlap in their last round lack no pod, and one that fails is named", async (context) => {
  needKwok(context);
  const work = (name, spec) => timed(job(name, spec, small), { "runs-for": "50s" });
  const { child, result } = run({
    ...withNodes(1),
    startAt: "01:59:50",
    steps: [
      {
        apply: [
          cronJob("0-2 2 * * *", work("cron", { parallelism: 4, completions: 9 })),
          work("late", { activeDeadlineSeconds: 20 }),
        ],
      },
      { sleep: "6m" },
    ],
  });
  expect(await child).toMatchObject({ exitCode: 0 });
  // The Job controller takes a second to replace a pod that has succeeded.
  expect(result().workloads.cron).toMatchObject({ pods: 27, unavailablePodSeconds: about(0, 70) });
  expect(result().summary).toContain("1 Job failed: late (DeadlineExceeded).");
});
