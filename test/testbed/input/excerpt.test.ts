import { expect, test } from "vitest";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const curve = {
  workload: "web",
  points: [
    ["0s", 10],
    ["10m", 20],
  ],
};
const steps = [
  { pods: { name: "web", count: 10 } },
  { wait: { runningPods: 10 } },
  { sleep: "1m" },
  { parallel: [{ curve }, [{ sleep: "8m" }, { pods: { name: "late", count: 1 } }]] },
  { delete: "web" },
];

async function excerpt(written) {
  const file = scratch({ "s.yaml": yamlOf({ steps, excerpt: written }) });
  return (await loadScenario(file("s.yaml"))).steps as any[];
}

test("an excerpt ends every branch at its time, and drops what comes later", async () => {
  const cut = await excerpt({ to: "6m" });
  expect(cut.map(({ seconds = 0 }) => seconds)).toEqual([0, 0, 60, 300]);
  expect(cut[3].task.branches).toMatchObject([
    [
      {
        points: [
          [0, 10],
          [300, 15],
        ],
      },
    ],
    [{ do: "sleep", seconds: 300 }],
  ]);
});

test.each([
  ["0s", ["web"]],
  ["10m", ["web", "late"]],
  ["1h", ["late"]],
])("a surge after %s raises the workloads that are there by then", async (to, names) => {
  const cut = await excerpt({ to, after: [{ surge: { by: "50%", for: "1m" } }] });
  expect(cut.at(-1).task.workloads.map(({ name }) => name)).toEqual(names);
});
