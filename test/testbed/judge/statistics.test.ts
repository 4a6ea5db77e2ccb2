import { expect, test } from "vitest";
import { diceFor } from "../../../src/cloud/fleet/random.js";
import { atLeast, exactly, unseen } from "../../../src/testbed/judge/figures/figure.js";
import { estimate } from "../../../src/testbed/judge/gate/estimate.js";
import { differenceOf, pairUp } from "../../../src/testbed/judge/gate/pairing.js";
import { judgeSeeds } from "../../../src/testbed/judge/gate/relative.js";

const figureOf = (value) => (typeof value === "number" ? exactly(value) : value);
const paired = (bases, owns, looks = 1): any =>
  pairUp(
    bases.map((base, seed) => [figureOf(base), figureOf(owns[seed])]),
    looks,
  );

// Each case draws the same numbers, and a draw takes two hashes.
const drawn = new Map<string, number>();

function normals(trial, seed) {
  const roll = diceFor(trial, "coverage", seed);
  const draw = (name) =>
    Math.sqrt(-2 * Math.log(1 - roll(name))) * Math.cos(2 * Math.PI * roll(`${name} angle`));
  return (name) => {
    const key = `${trial} ${seed} ${name}`;
    if (!drawn.has(key)) drawn.set(key, draw(name));
    return drawn.get(key) as number;
  };
}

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
    const [bases, owns] = [[] as number[], [] as number[]];
    for (let seed = 0; seed < seeds; seed++) {
      const normal = normals(trial, seed);
      const luck = 100 + 30 * normal("shared");
      bases.push(luck + normal("a"));
      owns.push(luck - 3 + 2 * normal("b"));
    }
    const [low, high] = differenceOf("cost", paired(bases, owns))?.interval ?? [0, 0];
    if (low <= -3 && high >= -3) covered++;
  }
  expect(Math.abs(covered / 4000 - 0.95)).toBeLessThan(0.012);
});

test("a difference is paired by seed, and says when it is not clear", () => {
  const of = (bases, owns) => differenceOf("cost", paired(bases, owns));
  expect(of([10, 90], [9, 89])).toMatchObject({ count: 2, mean: -1, baseline: 50, verdict: "lower" });
  expect(of([1, 2, 3], [2, 1, 4]).verdict).toBe("no clear difference");
  expect(of([0.3, 0.3], [0.1 + 0.2, 0.1 + 0.2]).verdict).toBe("no clear difference");
  expect(of([1], [9])).toMatchObject({ interval: null, verdict: "one seed gives no interval" });
  expect(paired([1, 1], [1, unseen("blind")])).toBe("the variant did not measure it: in 1 of 2 runs, blind");
});

const twoPercent = { figure: "cost", side: "max", amount: 0.02, isShare: true } as const;

test.each([
  ["max", "variant", 50, "inconclusive"],
  ["max", "variant", 150, "missed"],
  ["max", "baseline", 50, "met"],
  ["max", "baseline", 150, "inconclusive"],
  ["min", "variant", 50, "inconclusive"],
  ["min", "variant", 150, "met"],
  ["min", "baseline", 50, "missed"],
  ["min", "baseline", 150, "inconclusive"],
] as const)("against a %s, with a lower bound in the %s, %i to 100 is %s", (side, where, own, verdict) => {
  const twice = (value, isBound) => [1, 2].map(() => (isBound ? atLeast(value, "going on", true) : value));
  const pairing = paired(twice(100, where === "baseline"), twice(own, where === "variant"));
  expect(judgeSeeds({ ...twoPercent, side }, pairing).verdict).toBe(verdict);
});

/** Costs of about 100 with shared and own luck, the variant's truly `change` higher. */
function sweeps({ change, min, max, looks = max - min + 1, luck = (normal) => normal, trials = 1500 }) {
  const counts = { met: 0, missed: 0, inconclusive: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const [bases, owns] = [[] as number[], [] as number[]];
    let verdict = "inconclusive";
    for (let seed = 1; seed <= max && verdict === "inconclusive"; seed++) {
      const normal = normals(trial, seed);
      const shared = 100 + 15 * normal("shared");
      bases.push(shared + 5 * luck(normal("a")));
      owns.push(shared * (1 + change) + 8 * luck(normal("b")));
      if (seed >= min) verdict = judgeSeeds(twoPercent, paired(bases, owns, looks)).verdict;
    }
    counts[verdict] += 1 / trials;
  }
  return counts;
}

// Just past the limit is the hardest case: further out, a false "met" only gets rarer.
const barely = 0.0201;
const skewed = (normal) => 2 * (Math.exp(0.4 * normal) - Math.exp(0.08));

test.each([
  [2, 2],
  [5, 5],
  [20, 20],
  [2, 6],
  [3, 12],
])("with %i to %i seeds, a change past the limit is called met in at most one sweep of 20", (min, max) => {
  expect(sweeps({ change: barely, min, max }).met).toBeLessThanOrEqual(0.05);
  expect(sweeps({ change: barely, min, max, luck: skewed }).met).toBeLessThanOrEqual(0.05);
});

test("growing seeds would pass that too often if the intervals took no account of the looks", () => {
  expect(sweeps({ change: barely, min: 3, max: 12, looks: 1 }).met).toBeGreaterThan(0.05);
});

test("growing seeds decide a clear change", () => {
  expect(sweeps({ change: -0.15, min: 3, max: 12, trials: 300 }).met).toBeGreaterThan(0.95);
  expect(sweeps({ change: 0.2, min: 3, max: 12, trials: 300 }).missed).toBeGreaterThan(0.95);
});

test("the seeds that it asks for are the fewest whose interval would leave out the limit", () => {
  // The differences have a mean of 5 past the limit and a deviation of 10: t(17) / sqrt(18) = 0.497.
  expect(judgeSeeds(twoPercent, paired([100, 100, 100], [97, 107, 117])).seedsNeeded).toBe(18);
});

test("trouble that strikes three runs in ten fools a third of sweeps from 3 seeds, and under one in 20 from 9", () => {
  function calledMet(min) {
    const trials = Array.from({ length: 1500 }, (_, trial) => {
      const costs = Array.from({ length: 12 }, (_, seed) =>
        diceFor(trial, "lumpy", seed)("strike") < 0.3 ? 120 : 100,
      );
      return Array.from({ length: 13 - min }, (_, look) => costs.slice(0, min + look))
        .map(
          (owns) =>
            judgeSeeds(
              twoPercent,
              paired(
                owns.map(() => 100),
                owns,
                13 - min,
              ),
            ).verdict,
        )
        .find((verdict) => verdict !== "inconclusive");
    });
    return trials.filter((verdict) => verdict === "met").length / trials.length;
  }
  expect(calledMet(3)).toBeCloseTo(0.34, 1);
  expect(calledMet(9)).toBeLessThan(0.05);
});
