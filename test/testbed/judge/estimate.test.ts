import { expect, test } from "vitest";
import { diceFor } from "../../../src/cloud/fleet/random.js";
import { estimate, pairedDifference } from "../../../src/testbed/judge/gate/estimate.js";

// The 0.975 quantiles of Student's t, as printed tables have them.
test.each([
  [1, 12.706],
  [2, 4.303],
  [4, 2.776],
  [9, 2.262],
  [19, 2.093],
  [30, 2.042],
  [100, 1.984],
])("with %i degrees of freedom, the interval reaches %f standard errors", (freedom, t) => {
  // One value of n and the rest 0 have a mean of 1, and a standard error of 1.
  const values = [freedom + 1, ...Array.from({ length: freedom }, () => 0)];
  expect(estimate(values)?.interval).toEqual([expect.closeTo(1 - t, 3), expect.closeTo(1 + t, 3)]);
});

test.each([2, 5, 20])("with %i seeds, it covers the true difference about 95% of the time", (seeds) => {
  let covered = 0;
  for (let trial = 0; trial < 4000; trial++) {
    const [baseline, variant] = [new Map(), new Map()];
    for (let seed = 0; seed < seeds; seed++) {
      const roll = diceFor(trial, "coverage", seed);
      const normal = (name) =>
        Math.sqrt(-2 * Math.log(1 - roll(name))) * Math.cos(2 * Math.PI * roll(`${name} angle`));
      const luck = 100 + 30 * normal("shared");
      baseline.set(seed, luck + normal("a"));
      variant.set(seed, luck - 3 + 2 * normal("b"));
    }
    const [low, high] = pairedDifference(baseline, variant)?.interval ?? [0, 0];
    if (low <= -3 && high >= -3) covered++;
  }
  expect(Math.abs(covered / 4000 - 0.95)).toBeLessThan(0.012);
});

test("a difference is paired by seed, and says when it is not clear", () => {
  const of = (...values) =>
    new Map(values.flatMap((value, seed): any => (value === null ? [] : [[seed, value]])));
  expect(pairedDifference(of(10, 500, 90), of(9, null, 89)) as any).toMatchObject({
    count: 2,
    mean: -1,
    baseline: 50,
    verdict: "lower",
  });
  expect(pairedDifference(of(1, 2, 3), of(2, 1, 4))?.verdict).toBe("no clear difference");
  expect(pairedDifference(of(0.3, 0.3), of(0.1 + 0.2, 0.1 + 0.2))?.verdict).toBe("no clear difference");
  expect(pairedDifference(of(1), of(9))).toMatchObject({
    interval: null,
    verdict: "one seed gives no interval",
  });
  expect(pairedDifference(of(1, null), of(null, 1))).toBeNull();
});
