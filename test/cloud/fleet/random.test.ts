import { expect, test } from "vitest";
import { diceFor, drawMs } from "../../../src/cloud/fleet/random.js";
import { configOf, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const draws = (delay) =>
  Array.from({ length: 20_000 }, (_, n) => drawMs(delay, diceFor(1, "g", n), "boot")).sort((a, b) => a - b);

test("a {p50, p99} delay has those percentiles", () => {
  const sorted = draws({ p50: 1000, p99: 5000 });
  expect(sorted[10_000] / 1000).toBeCloseTo(1, 1);
  expect(sorted[19_800] / 5000).toBeCloseTo(1, 1);
});

test("a range is covered evenly", () => {
  const sorted = draws({ min: 100, max: 200 });
  expect([sorted[0], sorted[10_000], sorted[19_999]].map((ms) => Math.round(ms / 5) * 5)).toEqual([
    100, 150, 200,
  ]);
});

test("the same seed gives the same outcomes, whatever other groups do", async () => {
  const outcomes = async (seed, others) => {
    const defaults = { launchErrorRate: 0.3, neverRegisterRate: 0.1, bootDelay: { min: "1s", max: "9s" } };
    const core = createCore(configOf([template("a"), template("b")], { simulation: { seed, defaults } }));
    await core.call("NodeGroupIncreaseSize", { id: "b", delta: others });
    await core.call("NodeGroupIncreaseSize", { id: "a", delta: 200 });
    return [...core.fleet.group("a").instances.values()].map(({ life }) =>
      life.state === "launching" ? life.createAt : "failed",
    );
  };
  const first = await outcomes(7, 1);
  expect(await outcomes(7, 50)).toEqual(first);
  expect(await outcomes(8, 1)).not.toEqual(first);
  expect(first.filter((outcome) => outcome === "failed").length / 200).toBeCloseTo(0.3, 1);
});
