import { expect, test } from "vitest";
import { Pace } from "../../../src/testbed/sweep/pace.js";
import { WorkMeter } from "../../../src/testbed/sweep/work-meter.js";

const paceOf = (options = {}) =>
  new Pace({ measuresLoops: false, room: 2, expectedSeconds: (variant) => 10 * (variant + 1), ...options });

test.each([
  ["a run that skips most of its time", {}, 0.1, [1, 2]],
  ["a run that is mostly work", {}, 0.6, [1, 1]],
  ["a sweep that measures loops", { measuresLoops: true }, 0.1, [1, 1]],
  ["the user's choice", { jobs: 3 }, 1, [3, 3]],
])("labs side by side before and after the first run, for %s", (_, options, workShare, jobs) => {
  const pace = paceOf(options);
  const before = pace.jobs;
  pace.add({ variant: 0, seconds: 30, labs: before }, workShare);
  expect([before, pace.jobs]).toEqual(jobs);
});

test("the time left follows the runs so far, and best those that shared the machine as the rest will", () => {
  const pace = paceOf();
  const runs = [0, 1, 0, 1].map((variant) => ({ variant }));
  expect(pace.secondsLeft(runs)).toBe(60);
  pace.add({ variant: 0, seconds: 30, labs: 1 }, 0.1);
  expect(pace.secondsLeft(runs)).toBeCloseTo(90 * Math.SQRT2);
  pace.add({ variant: 1, seconds: 80, labs: 2 }, 0.1);
  expect(pace.secondsLeft(runs)).toBe(120);
  expect(pace.secondsLeft([{ variant: 1, spentSeconds: 30 }])).toBe(50);
});

test.each([
  [45, 2],
  [58, 1],
])("if a run of 30 s takes %d s beside another, %d go on side by side", (seconds, jobs) => {
  const pace = paceOf();
  pace.add({ variant: 0, seconds: 30, labs: 1 }, 0.1);
  pace.add({ variant: 0, seconds, labs: 2 }, 0.1);
  expect(pace.jobs).toBe(jobs);
});

test("a run that was too busy for its company is done again, and the rest go alone, unless the user chose", () => {
  const pace = paceOf({ room: 4 });
  pace.add({ variant: 0, seconds: 30, labs: 1 }, 0.1);
  pace.add({ variant: 0, seconds: 30, labs: 4 }, 0.4);
  expect([pace.jobs, pace.wasCrowded(4, 0.4), pace.wasCrowded(4, 0.9)]).toEqual([4, false, true]);
  pace.add({ variant: 1, seconds: 30, labs: 4 }, 0.9);
  pace.add({ variant: 0, seconds: 30, labs: 1 }, 0.1);
  expect([pace.jobs, pace.wasCrowded(1, 0.9), paceOf({ jobs: 4 }).wasCrowded(4, 0.9)]).toEqual([
    1,
    false,
    false,
  ]);
});

test.each([45, 1000, 3570])(
  "half a minute of work from %d s counts, however long a run is quiet, and a busy setup does not",
  (from) => {
    const meter = new WorkMeter();
    meter.see({ type: "step", at: -100 } as any, -100);
    expect(meter.share).toBeUndefined();
    for (let at = 0; at <= 3600; at++)
      meter.see({ type: at === 0 ? "measuring" : "tick", at } as any, Math.min(Math.max(at - from, 0), 30));
    expect(meter.share).toBe(0.5);
  },
);
