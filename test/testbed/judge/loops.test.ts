import { expect, test } from "vitest";
import { story } from "../../support/events.js";

function runWith(samples: [at: number, source: string, fields: object][], run = {}) {
  const { emit, step, end } = story(run);
  step(0, "load");
  for (const source of ["provider", "autoscaler"]) emit(0, "metrics", { source, values: {} });
  for (const [at, source, fields] of samples) emit(at, "metrics", { source, values: {}, ...fields });
  return end(600);
}

test("the provider's part of a loop leaves out what it did after the loop's end", () => {
  const { figures } = runWith([
    [10, "provider", { values: { providerSeconds: 40 }, loopWait: { 0: 0.01, 0.5: 0.3, 1: 1, 4: 3 } }],
    [10, "autoscaler", { values: { loops: 1, loopSeconds: 1.25 } }],
    [20, "provider", { values: { providerSeconds: 40 }, loopWait: {} }],
    [20, "autoscaler", { values: { loops: 1, loopSeconds: 0.75 } }],
  ]);
  expect([figures.loopMean, figures.loopProviderMean]).toEqual([1, expect.closeTo(0.28)]);
});

test("in an earlier release's log, the provider's part is at most the loop", () => {
  const { figures } = runWith([
    [10, "provider", { values: { providerSeconds: 15.7 } }],
    [10, "autoscaler", { values: { loops: 1, loopSeconds: 3.5 } }],
  ]);
  expect(figures.loopProviderMean).toBe(3.5);
});

const loop = (loopSeconds, more = {}, values = {}) => ({
  values: { loops: 1, loopSeconds, autoscalerCpuSeconds: loopSeconds / 2, ...values },
  functionSeconds: { scaleUp: 0.1, findUnneeded: loopSeconds - 0.1 },
  memoryBytes: 2 ** 27,
  ...more,
});

test("a run tells its loops' CPU time, memory and parts, and which were slowest", () => {
  const { figures, loopParts, slowestLoops, timeline } = runWith([
    [100, "autoscaler", loop(1)],
    [200, "autoscaler", loop(4, { memoryBytes: 2 ** 28 })],
    [300, "autoscaler", loop(1)],
  ]);
  expect(figures).toMatchObject({ loopMean: 2, loopCpuMean: 1, loopP99: 4, autoscalerPeakMemory: 2 ** 28 });
  expect(Object.entries(loopParts)).toEqual([
    ["findUnneeded", 1.9],
    ["scaleUp", 0.1],
  ]);
  expect(slowestLoops[0]).toEqual({ at: 200, seconds: 4, parts: { findUnneeded: 3.9, scaleUp: 0.1 } });
  const drawnAt = (time) => timeline.loopSeconds?.[timeline.at.findIndex((at) => at >= time)];
  expect([50, 150, 250, 350].map(drawnAt)).toEqual([null, 1, 4, 1]);
});

test.each([
  { starvedSeconds: 0.3, seconds: 1, measuresLoops: true, doubted: [] },
  {
    starvedSeconds: 2,
    seconds: 1,
    measuresLoops: false,
    doubted: ["loopMean", "loopP99", "loopProviderMean"],
  },
  {
    starvedSeconds: 0.05,
    seconds: 0.02,
    measuresLoops: true,
    doubted: ["loopMean", "loopP99", "loopProviderMean"],
  },
  { starvedSeconds: 0.05, seconds: 0.02, measuresLoops: false, doubted: [] },
])("a wait of $starvedSeconds s for a processor, in a loop of $seconds s, puts $doubted in doubt", (each) => {
  const { starvedSeconds, seconds, measuresLoops, doubted } = each;
  const samples = [10, 20].map((at): any => [at, "autoscaler", loop(seconds, {}, { starvedSeconds })]);
  expect(runWith(samples, { measuresLoops }).fidelity.figures).toEqual(doubted);
});

test("a busy machine is no doubt in a run that gives no loop's time", () => {
  const { emit, step, end } = story();
  step(0, "load");
  for (const source of ["provider", "autoscaler"]) emit(0, "metrics", { source, values: {} });
  emit(10, "metrics", { source: "autoscaler", ...loop(1, {}, { starvedSeconds: 5 }) });
  emit(20, "loops-paused", {});
  expect(end(30).fidelity.notes).toEqual([]);
});

test("a log without readings of the process has no CPU time, and not none", () => {
  const { figures, unmeasured } = runWith([[10, "autoscaler", { values: { loops: 2, loopSeconds: 1 } }]]);
  expect([figures.loopMean, figures.loopCpuMean, figures.autoscalerPeakMemory]).toEqual([0.5, null, null]);
  expect(unmeasured.loopCpuMean).toMatch(/no reading/);
});
