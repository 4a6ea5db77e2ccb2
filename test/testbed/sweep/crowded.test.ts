import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { runSweep } from "../../../src/api/sweep.js";
import { yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";
import { runOf } from "../../support/sweeps.js";

const labs = vi.hoisted(() => ({ now: 0, begun: [] as string[] }));

vi.mock("node:os", async (original) => ({
  ...(await original<object>()),
  availableParallelism: () => 4,
  totalmem: () => 2 ** 40,
}));

// How busy a lab is cannot be chosen, so here its scenario's name lists that by seed. A run with null fails at once.
vi.mock("../../../src/api/run.js", () => ({
  async runLoaded({ name, simulation: { seed } }, { out, meter }) {
    labs.begun.push(`${seed}${labs.now++ > 0 ? " beside another" : ""}`);
    await sleep(labs.begun.length === 1 ? 1000 : 300);
    labs.now--;
    meter.share = JSON.parse(name)[seed - 1] ?? undefined;
    const { result, events } = runOf({ error: meter.share === undefined && "timed out" });
    mkdirSync(out, { recursive: true });
    writeFileSync(`${out}/events.jsonl`, events.map((event) => JSON.stringify(event)).join("\n"));
    return result;
  },
}));

async function sweepWith(shares) {
  labs.begun = [];
  const file = scratch({
    "s.yaml": yamlOf({
      name: JSON.stringify(shares),
      autoscaler: false,
      steps: [{ sleep: "1s" }],
      sweep: { seeds: shares.length },
    }),
  });
  const lines: string[] = [];
  const { runs } = await runSweep(file("s.yaml"), { out: file("out"), progress: (line) => lines.push(line) });
  return { runs: runs.length, repeated: lines.filter((line) => line.includes("too busy")).length };
}

test("a run that was too busy for company is done again alone, and counts once", async () => {
  expect(await sweepWith([0.1, 0.6, 0.1])).toEqual({ runs: 3, repeated: 1 });
  expect([labs.begun.length, labs.begun.join(), labs.begun.at(-1)]).toEqual([
    4,
    expect.stringContaining("beside another"),
    "2",
  ]);
});

test.each([
  ["had the machine to itself", [0.1, 0.6]],
  ["failed in its first minute", [0.1, null, 0.1, 0.1]],
])("a run that %s is not", async (_, shares) => {
  expect(await sweepWith(shares)).toEqual({ runs: shares.length, repeated: 0 });
});
