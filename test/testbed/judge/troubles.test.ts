import { expect, test } from "vitest";
import { secondsFailing } from "../../../src/autoscaler/activity.js";
import { describeExplanation } from "../../../src/testbed/judge/explain/explanation.js";
import { explainSubject } from "../../../src/testbed/judge/explain/subject.js";
import { autoscalerLogReader } from "../../../src/testbed/run/observe/autoscaler-log.js";
import { followMetrics } from "../../../src/testbed/run/observe/metrics.js";
import { groupFacts, story } from "../../support/events.js";
import { merged, sweepOf } from "../../support/sweeps.js";

const text = (run, subject?) => explainSubject(run.history, subject).map(describeExplanation).join("\n");
const start = new Date(2027, 0, 1).getTime();

const metricsOf = ({ loops = 0, errors = 0, startTime = 1 }) =>
  `\ncluster_autoscaler_last_activity{activity="main"} 1
cluster_autoscaler_function_duration_seconds_count{function="main"} ${loops}
cluster_autoscaler_errors_total{type="apiCallError"} 0
cluster_autoscaler_errors_total{type="internalError"} ${errors}
process_start_time_seconds ${startTime}\n`;

/** A run whose autoscaler is seen through the real readers of its metrics and its log. */
function watched(options = {}, slowed = new Set<string>()) {
  const thresholds = ["before", "after"].map((name) => ({ scope: `phases.${name}`, figure: "cost", max: 9 }));
  const run = story({ hasLog: true, thresholds, autoscalerFlags: ["--v=2"], ...options });
  let [now, reply] = [0, ""];
  const recorder: any = {
    emit: ({ at = now, type, ...rest }) => run.emit(at, type, rest),
    clock: {
      time: (ms) => (ms === undefined ? now : (ms - start) / 1000),
      wallMs: () => start + now * 1000,
      realMs: () => 0,
      within: (_, work) => work(),
    },
  };
  const [scrape, read] = [
    followMetrics(recorder, "autoscaler", async () => reply),
    autoscalerLogReader(recorder, slowed),
  ];
  run.step(0, "before");
  run.node(0, "n");
  return {
    ...run,
    sample(at, counters) {
      [now, reply] = [at, metricsOf(counters)];
      return scrape();
    },
    log(at, line, severity = "E", file = "static_autoscaler.go") {
      now = at;
      read(`${severity}0101 ${new Date(at * 1000).toISOString().slice(11, 23)}000 1 ${file}:1] ${line}`);
    },
  };
}

/** Three loops in each 30 s up to 240 s. From 120 s on, `failing` of them fail. */
async function looping(run, failing, each = (_at) => {}) {
  for (let at = 0; at <= 240; at += 30) {
    if (at > 120) each(at - 5);
    await run.sample(at, { loops: at / 10, errors: (Math.max(0, at - 120) / 30) * failing });
    if (at === 90) run.step(100, "after");
    if (at === 90) run.pod(100, "default/p", { requests: { cpu: 1 } } as any);
  }
  return run.end(240);
}
const verdicts = ({ thresholds }) => thresholds.map(({ verdict }) => verdict);

test("loops that fail in silence put what follows in doubt, and are why a pod waits", async () => {
  const run = watched({ autoscalerFlags: ["--enable-csi-node-aware-scheduling"] });
  const result = await looping(run, 3);
  expect(verdicts(result)).toEqual(["met", "inconclusive"]);
  expect(result.fidelity.trusted).toBe(false);
  expect(result.summary).toContain(
    "12 of the autoscaler's loops failed with internalError, between 2 min and 4 min.",
  );
  expect(result.waiting).toMatchObject([{ cause: "loop-error", fix: expect.stringContaining("CSINode") }]);
  expect(result.stuck).toEqual([]);
  expect(text(run, "group/web")).toContain("12 loops failed with internalError");
});

test("the error of a failing loop is quoted once, whatever its wording", async () => {
  const run = watched();
  const result = await looping(run, 3, (at) => run.log(at, `Never heard of before: node n-abcde-${at}`));
  expect(result.errors).toEqual([{ message: "Never heard of before: node n-abcde-145", from: 145, to: 235 }]);
  expect(result.summary).toContain(
    "From 2 min 25 s to 3 min 55 s the autoscaler reported an error: Never heard of before: node n-abcde-145.",
  );
  expect(result.fidelity.chief?.note).toContain("Never heard of before");
  expect(result.waiting[0].message).toBe(
    "the autoscaler's loops fail: Never heard of before: node n-abcde-235",
  );
});

test("a failed scale-up that the autoscaler does not count is a failed loop all the same", async () => {
  const run = watched();
  const result = await looping(run, 0, (at) => run.log(at, "Failed to scale up: no quotas tracker"));
  expect(verdicts(result)).toEqual(["met", "inconclusive"]);
  expect(result.waiting[0].message).toBe(
    "a recent loop of the autoscaler's failed: Failed to scale up: no quotas tracker",
  );
});

test("a loop that fails now and then is in doubt, and is no standstill", async () => {
  const result = await looping(watched(), 1);
  expect([result.fidelity.trusted, result.waiting[0].cause]).toEqual([false, "fits"]);
});

test("an error that fails no loop is quoted by the run, by explain and by a sweep, and is no doubt", async () => {
  const run = watched({ thresholds: [] });
  const result = await looping(
    run,
    0,
    (at) => at < 150 && run.log(at, "Failed to evict pod p", "E", "drain.go"),
  );
  expect(result.fidelity).toMatchObject({ trusted: true, notes: [] });
  expect(result.summary[0]).toBe("At 2 min 25 s the autoscaler reported an error: Failed to evict pod p.");
  for (const subject of [undefined, "node/n"]) expect(text(run, subject)).toContain("Failed to evict pod p");
  const sweep = await sweepOf({ a: [{}], b: [{ result, events: run.events }] });
  expect((await merged(sweep)).notes).toContain(
    "In variant-2-seed-1 the autoscaler reported an error: Failed to evict pod p.",
  );
});

const [simulated, late] = [
  "code = Unavailable desc = simulated X error",
  "code = DeadlineExceeded desc = late",
];
function failCall(run, at, method, error, then?) {
  run.log(at, `Error on gRPC call ${method}: rpc error: ${error}`, "I", "externalgrpc.go");
  if (then) run.log(at, `${then}: rpc error: ${error}`);
}

test.each([
  ["Refresh", simulated, 3, true],
  ["Refresh", late, 3, true],
  ["Refresh", simulated, 2, false],
  ["NodeGroupNodes", late, 3, false],
])(
  "with Refresh slowed, 3 failed loops and %s failing with %s in %d are trusted: %s",
  async (method, error, times, trusted) => {
    const run = watched({}, new Set(["Refresh"]));
    const result = await looping(run, 3, (at) => {
      for (let left = times; left > 0; left--)
        failCall(run, at - left * 5, method, error, "Failed to refresh");
    });
    expect([result.errors.length, result.fidelity.trusted]).toEqual([Number(method !== "Refresh"), trusted]);
    expect(result.summary[0]).toMatch(/^12 of the autoscaler's loops failed/);
    expect(result.waiting[0].message).toContain(times === 3 ? error : "its log gives no cause");
  },
);

test("a simulated fault that fails no loop excuses none, and its aftermath is not quoted", async () => {
  const run = watched();
  const result = await looping(run, 3, (at) => {
    for (let left = 5; left > 0; left--) failCall(run, at - left, "NodeGroupTargetSize", simulated);
    run.log(at, "Error while checking node group size web: group size not found", "E", "nodes.go");
  });
  expect([result.errors, result.fidelity.trusted]).toEqual([[], false]);
});

test("a loop that reports its error twice excuses one loop", async () => {
  const run = watched();
  const result = await looping(run, 2, (at) => {
    failCall(run, at, "NodeGroupNodes", simulated, "Failed to update node registry");
    run.log(at, `Failed to update cluster state: rpc error: ${simulated}`);
  });
  expect(result.fidelity.trusted).toBe(false);
});

test.each([
  ["NodeGroupGetOptions", true],
  ["GPULabel", false],
])(
  "an error that drops its cause is put down to a fault of its own method only: %s",
  async (method, trusted) => {
    const run = watched();
    const result = await looping(run, 1, (at) => {
      failCall(run, at, method, simulated);
      run.log(
        at,
        "Failed to fix node group sizes: failed to retrieve maxNodeProvisionTime for nodeGroup web",
      );
    });
    expect([result.fidelity.trusted, result.errors.length]).toEqual([trusted, Number(!trusted)]);
  },
);

test("errors of different groups are different errors", () => {
  const run = watched();
  const groups = ["m5-large", "c6i-large", "group-1", "group-2"];
  for (const group of groups)
    for (const pod of ["web-5cbdb856b4-s7zqg", "web-5cbdb856b4-xkcdz"])
      run.log(
        10,
        `No room in ${group} for ${pod} on ${group}-fe5r9-${pod.length} and default/db-${pod.charCodeAt(16)} after 1.5s`,
        "E",
        "f.go",
      );
  expect(run.end(20).errors.map(({ message }) => message.split(" ")[3])).toEqual(groups);
});

test.each([
  [true, []],
  [false, [expect.stringContaining("restarted by 4 min"), expect.stringContaining("stood still")]],
])(
  "a restart with a long wait for the Lease is in doubt only if no step asked for it: %s",
  async (isAsked, notes) => {
    const run = watched({ thresholds: [] });
    await run.sample(0, { loops: 0 });
    await run.sample(10, { loops: 1 });
    if (isAsked) run.emit(235, "restart", { since: 11, toldBy: "step" });
    await run.sample(240, { loops: 1, startTime: 2 });
    expect(run.end(240).fidelity.notes).toEqual(expect.arrayContaining(notes));
    expect(run.end(240).fidelity.trusted).toBe(isAsked);
  },
);

test("an autoscaler that hangs after a step has restarted it still stands still", async () => {
  const run = watched({ thresholds: [] });
  await run.sample(0, { loops: 0 });
  run.emit(30, "restart", { since: 1, toldBy: "step" });
  await run.sample(31, { startTime: 2 });
  expect(run.end(300).fidelity.notes).toEqual([expect.stringContaining("stood still")]);
});

test("a run that cannot read the autoscaler's metrics to its end does not know whether loops failed", () => {
  const run = watched();
  run.step(100, "after");
  run.emit(150, "gap", { source: "autoscaler", reason: "refused", since: 150 });
  const result = run.end(200);
  expect(verdicts(result)).toEqual(["met", "inconclusive"]);
  expect(result.fidelity.notes).toEqual([expect.stringContaining("Whether its loops failed is not known")]);
  expect(text(run, "node/n")).toContain("it may have ended or hung, as its metrics cannot be read: refused");
});

test.each([
  [["Growing web by one"], true],
  [["Final scale-up plan: [{web 0->1 (max: 9)}]", "Scale-up: setting group web size to 1"], false],
])("a log that is not understood while the autoscaler acts is said to be: %j", (lines, isSaid) => {
  const run = watched({ thresholds: [] });
  for (const line of lines) run.log(10, line, "I");
  run.emit(30, "metrics", { source: "autoscaler", values: { scaledUpNodes: 1 } });
  const pattern = /autoscaler added nodes, and its log does not tell of that in words that we understand/;
  expect(pattern.test(run.end(40).summary.join(" "))).toBe(isSaid);
  expect(pattern.test(text(run, "node/n"))).toBe(isSaid);
});

test.each([
  [3, `main"} 900\ncluster_autoscaler_last_activity{activity="mainSuccessful"} 600`, 300],
  [3, `main"} 900\ncluster_autoscaler_last_activity{activity="autoscaling"} 8.9e+02`, 10],
  [3, `main"} 900`, 800],
  [0, `main"} 900`, 0],
])("one reading of the metrics tells how long loops have failed: %d, %s", (errors, activities, seconds) => {
  const metrics = `cluster_autoscaler_errors_total{type="x"} ${errors}\ncluster_autoscaler_last_activity{activity="${activities}\nprocess_start_time_seconds 100\n`;
  expect(secondsFailing(metrics)).toBe(seconds);
});

test("priorities that the autoscaler rejects are a doubt, and are not said to decide", () => {
  const run = watched({
    autoscalerFlags: ["--expander=priority"],
    groups: [groupFacts("web"), groupFacts("spot")],
  });
  const message = "Wrong configuration for priority expander: bad. Ignoring update.";
  run.emit(10, "autoscaler-error", { message, failsLoop: false, isAskedFor: false });
  expect(run.end(20).fidelity.trusted).toBe(false);
  expect(text(run, "group/web")).toContain("priority prefers none");
});
