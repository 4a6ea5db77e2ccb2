import { expect, test } from "vitest";
import { Counters } from "../../src/scenario/counters.js";
import { Recorder } from "../../src/scenario/recorder.js";
import { summarise } from "../../src/scenario/summary.js";

test("the figures of a small run are those worked out by hand", () => {
  let now = 0;
  const recorder = new Recorder(() => now);
  const node = (name, status) => ({
    metadata: { name, annotations: { "kwok-grpc-provider/price-per-hour": "3.6" } },
    status: { allocatable: { cpu: "4", memory: "8Gi" }, conditions: [{ type: "Ready", status }] },
  });
  const pod = (name, nodeName?) => ({
    metadata: { name, uid: name },
    spec: { nodeName, containers: [{ resources: { requests: { cpu: "2", memory: "1Gi" } } }] },
  });
  const events: [number, () => void][] = [
    [2, () => ["p", "q", "never"].forEach((name) => recorder.upsertPod(pod(name)))],
    [10, () => recorder.upsertNode(node("a", "False"))],
    [12, () => (recorder.upsertNode(node("a", "True")), recorder.upsertPod(pod("p", "a")))],
    [20, () => (recorder.upsertNode(node("b", "True")), recorder.upsertPod(pod("q", "b")))],
    [40, () => ["p", "q", "never"].forEach((name) => recorder.removePod(name))],
    [50, () => recorder.setNode("a", undefined)],
    [70, () => recorder.setNode("b", undefined)],
  ];
  for (const [at, event] of events) {
    now = at;
    event();
  }
  const counters = { provider: new Counters("p_"), autoscaler: new Counters("a_") };
  for (const [start, count, sum] of [
    [1, 10, 5],
    [1, 14, 7],
    [2, 16, 3],
  ]) {
    counters.autoscaler.update(
      `process_start_time_seconds ${start}\na_count{function="main"} ${count}\na_count{function="mainSuccessful"} 9\na_sum{function="main"} ${sum}`,
    );
  }
  expect(summarise(recorder, { raisedAt: [1], loweredAt: [40] }, counters)).toMatchObject({
    pods: 3,
    podsNeverBound: 1,
    podWaitP50: 18,
    podWaitMax: 38,
    scaleUp50: 11,
    scaleUp100: 19,
    scaleDown50: 10,
    scaleDown100: 30,
    peakNodes: 2,
    nodeHours: 90 / 3600,
    cost: expect.closeTo(0.09),
    cpuUtilisation: (48 * 2) / (90 * 4),
    memoryUtilisation: 48 / (90 * 8),
    loops: 20,
    loopMean: 0.25,
    failedLaunches: null,
  });
});
