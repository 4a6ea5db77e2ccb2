import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { runSweep } from "../../../src/api/sweep.js";
import { yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";
import { runOf } from "../../support/sweeps.js";

// A lab's luck cannot be chosen, so here each run is a story whose cost its scenario's name lists by seed.
vi.mock("../../../src/api/run.js", () => ({
  async runLoaded({ name, simulation }, { out }) {
    const nodeSeconds = JSON.parse(name)[simulation.seed - 1];
    const { result, events } = runOf({ nodeSeconds: Math.abs(nodeSeconds), isBlind: nodeSeconds < 0 });
    mkdirSync(out, { recursive: true });
    writeFileSync(`${out}/events.jsonl`, events.map((event) => JSON.stringify(event)).join("\n"));
    return result;
  },
}));

function growing(costs, seeds: any = { min: 3, max: 8 }) {
  const sweep = {
    ...(seeds && { seeds }),
    vary: { name: [Array(9).fill(100), costs].map((list) => JSON.stringify(list)) },
  };
  const file = scratch({
    "s.yaml": yamlOf({
      autoscaler: false,
      steps: [{ sleep: "1s" }],
      thresholds: { cost: { max: "+2%" } },
      sweep,
    }),
  });
  return async (options = {}) => {
    const started: string[] = [];
    const progress = (line) => line.startsWith("starting") && started.push(line);
    return {
      ...(await runSweep(file("s.yaml"), { out: file("out"), progress, ...options })),
      started: started.length,
    };
  };
}

test.each([
  ["at once", [50, 51, 50, 51, 50, 51, 50, 51], 3, "passed"],
  // At 3 seeds a plain 95% interval would already leave out the limit.
  ["when the wider interval leaves out the limit", [109, 115, 112, 112, 112, 112, 112, 112], 4, "missed"],
  ["at the most seeds", [80, 120, 80, 120, 80, 120, 80, 120], 8, "inconclusive"],
  ["when a doubt has made more seeds useless", [80, 120, 80, -120, 80, 120, 80, 120], 4, "inconclusive"],
])("seeds stop growing %s", async (_, costs, count, outcome) => {
  const sweep = growing(costs);
  const expected = {
    outcome,
    strict: true,
    looks: 6,
    seeds: Array.from({ length: count }, (_, index) => index + 1),
  };
  expect(await sweep()).toMatchObject({ ...expected, started: 2 * count });
  expect(await sweep()).toMatchObject({ ...expected, started: 0 });
});

test("a shard cannot grow its seeds", () =>
  expect(growing([])({ shard: { index: 1, count: 2 } })).rejects.toThrow("--set sweep.seeds=8."));

const rare = [50, 51, 50, 51, 50, 51, 190, 50, 190];

test.each([
  ["passes only after nine", [50, 51, 50, 51, 50, 51, 50, 51, 50], 9, "passed", 1],
  ["sees a harm that the first seeds lack", rare, 9, "inconclusive", 1],
  ["ends at a clear miss", Array(9).fill(150), 3, "missed", 6],
])("a gate without seeds of its own %s", async (_, costs, count, outcome, looks) => {
  expect(await growing(costs, null)()).toMatchObject({ outcome, looks, started: 2 * count });
});

test("a number of seeds that the user gives stands", async () => {
  expect(await growing(rare, 3)()).toMatchObject({ outcome: "passed", started: 6 });
});

test("the shards of a gate share its nine seeds", async () => {
  expect(await growing(rare, null)({ shard: { index: 1, count: 3 } })).toMatchObject({ started: 6 });
});

test("--restart on one shard keeps the finished runs of the others", async () => {
  const sweep = growing(rare, 2);
  const shard = (index, restart = false) => sweep({ shard: { index, count: 2 }, restart });
  await shard(1);
  expect(await shard(2, true)).toMatchObject({ started: 2, outcome: "passed" });
  expect(await shard(1)).toMatchObject({ started: 0 });
});
