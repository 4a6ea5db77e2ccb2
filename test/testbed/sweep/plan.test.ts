import { expect, test } from "vitest";
import { overridesOf, withOverrides } from "../../../src/testbed/input/scenario/override.js";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { runsOf, shareOf } from "../../../src/testbed/sweep/plan.js";
import { gridOf } from "../../../src/testbed/sweep/variants.js";
import { yamlOf } from "../../support/builders.js";
import { cli, cliJson, scratch } from "../../support/cli.js";

const document = {
  autoscaler: { flags: ["--expander=random", "--v=4", "--balance-similar-node-groups"] },
  provider: {
    templates: [{ metadata: { labels: { "example.com/pool": "a" } }, status: { capacity: { cpu: "4" } } }],
  },
  steps: [{ pods: { name: "web", count: 1 } }, { sleep: "1s" }],
};
const set = (...pairs) => withOverrides(document, overridesOf({ set: pairs }));

test.each([
  [
    "autoscaler.flags.--expander=price",
    { autoscaler: { flags: { expander: "price", v: ["4"], "balance-similar-node-groups": ["true"] } } },
  ],
  ["autoscaler.flags.nodes=0:10:a=b", { autoscaler: { flags: { nodes: "0:10:a=b" } } }],
  ["autoscaler.version=1.30", { autoscaler: { version: "1.30" } }],
  ["steps[0].pods.count=5", { steps: [{ pods: { count: 5 } }, {}] }],
  ["steps.0.pods.cpu=500m", { steps: [{ pods: { cpu: "500m" } }, {}] }],
  ["steps[1]=null", { steps: [{ pods: {} }] }],
  [
    "provider.templates[0].metadata.labels.example.com/pool=b",
    { provider: { templates: [{ metadata: { labels: { "example.com/pool": "b" } } }] } },
  ],
  [
    'provider.simulation.groups["m5.large"].capacity=3',
    { provider: { simulation: { groups: { "m5.large": { capacity: 3 } } } } },
  ],
  ["thresholds.groups.a.cost.max=+2%", { thresholds: { "groups.a.cost": { max: "+2%" } } }],
  ["sweep.vary.autoscaler.flags.v=[1, 2]", { sweep: { vary: { "autoscaler.flags.v": [1, 2] } } }],
])("--set %s", (pair, expected) => {
  const before = structuredClone(document);
  expect(set(pair)).toMatchObject(expected);
  expect(document).toEqual(before);
});

test.each([
  ["autoscaler.flgs.expander=price", "the nearest path is autoscaler.flags.expander."],
  ["sped=2", "the nearest path is speed."],
  ["steps[7].sleep=1s", "the nearest path is steps[1].sleep."],
  ["steps[0].pods.cuont=1", "the nearest path is steps[0].pods.count."],
  [
    "provider.templates[0].status.capacity.cpus=8",
    "the nearest path is provider.templates[0].status.capacity.cpu.",
  ],
  ["speed.x=1", "the nearest path is speed."],
  ["speed", "write PATH=VALUE"],
])("--set %s is refused", (pair, message) => expect(() => set(pair)).toThrow(message));

test("--seed and --speed override the file", async () => {
  const { speed, simulation } = await loadScenario("examples/scenarios/day.yaml", { seed: 9, speed: 2 });
  expect([speed, simulation]).toEqual([2, expect.objectContaining({ seed: 9, defaults: expect.anything() })]);
});

test("the variants are every combination, with the first values as the baseline", () => {
  const vary = { "autoscaler.flags.expander": ["price", "price"], "steps[0].pods.count": [1, 2] };
  const { variants, seeds } = gridOf(
    { ...document, sweep: { seeds: 2, vary } },
    "s.yaml",
    [],
    ["./a", "./b"],
  );
  expect([seeds, variants.length]).toEqual([[1, 2], 8]);
  expect(variants[0]).toMatchObject({ label: "count=1, autoscaler=./a", autoscaler: "./a" });
  expect(variants[7]).toMatchObject({
    label: "count=2, autoscaler=./b #2",
    autoscaler: "./b",
    document: { steps: [{ pods: { count: 2 } }, {}] },
  });
});

const shared = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`a-long-flag-${index}`, true]));
const padding = "x".repeat(300);

test.each([
  [
    "autoscaler.flags",
    [
      { ...shared, delay: "3m" },
      { ...shared, delay: "6m", wait: "60s" },
    ],
    ["delay=3m, wait=(not set)", "delay=6m, wait=60s"],
  ],
  ["autoscaler.flags", [["--v=2", "--expander=price"], ["--v=2"]], ["expander=price", "expander=(not set)"]],
  ["steps[0]", [1, 2].map((count) => ({ pods: { name: "web", count } })), ["count=1", "count=2"]],
  [
    "description",
    [null, `${padding}a`, `${padding}b`],
    ["description=(not set)", ...["a", "b"].map((end) => `description=...${padding.slice(-20)}${end}`)],
  ],
  ["speed", [2, 2], ["speed=2", "speed=2 #2"]],
  [
    "autoscaler.flags",
    [{}, shared],
    Array(2).fill(expect.stringMatching(/^a-long-flag-0=.*a-long-flag-11=[^,]* and 18 more$/)),
  ],
])("a label names only what differs in %s (%#)", (path, values, labels) => {
  const { variants } = gridOf({ ...document, sweep: { vary: { [path]: values } } }, "s.yaml", []);
  expect(variants.map(({ label }) => label)).toEqual(labels);
});

test.each([
  [{ vary: { speed: [1, 2] } }, { speed: 3 }, /speed is also set by --speed/],
  [{ vary: { "provider.simulation.seed": [1, 2] } }, {}, /list them in sweep.seeds/],
  [{ vary: { speed: 2 } }, {}, /list its values/],
  [{ seeds: [1, 1] }, {}, /each seed once/],
  [{ seeds: { min: 5, max: 3 } }, {}, /sweep.seeds: min is above max/],
  [{ seeds: { min: 1, max: 3 } }, {}, /sweep.seeds.min: an interval needs at least 2/],
  [{ seeds: { min: 3 } }, {}, /sweep.seeds/],
  [
    { vary: Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`autoscaler.flags.f${n}`, [1, 2]])) },
    {},
    /past the limits/,
  ],
])("the sweep %j is refused", (sweep, options, message) => {
  expect(() => gridOf({ ...document, sweep }, "s.yaml", overridesOf(options))).toThrow(message);
});

test("runs are interleaved, and any number of shards, counted from 0 or 1, hold each once", () => {
  const plan: any = { seeds: [1, 2, 3], variants: [{}, {}] };
  expect(runsOf(plan).map(({ variant }) => variant)).toEqual([0, 1, 1, 0, 0, 1]);
  for (let count = 1; count <= 8; count++)
    for (const first of [0, 1]) {
      const shares = Array.from({ length: count }, (_, index) =>
        shareOf(plan, { index: index + first, count }),
      );
      expect(
        shares
          .flat()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(
        runsOf(plan)
          .map(({ id }) => id)
          .sort(),
      );
    }
  expect(shareOf(plan, { index: 2, count: 3 }).map(({ seed }) => seed)).toEqual([2, 2]);
});

test("validate checks each variant of a sweep with the files that it names", async () => {
  const steps = [{ pods: { name: "web", count: 1 } }, { curve: { workload: "web", file: "a.csv" } }];
  const sweepOf = (...files) => yamlOf({ steps, sweep: { vary: { "steps[1].curve.file": files } } });
  const file = scratch({
    "a.csv": "time,replicas\n0,1\n1h,2\n",
    "b.csv": "time,replicas\n0,1\n1h,many\n",
    "good.yaml": sweepOf("a.csv", "a.csv"),
    "bad.yaml": sweepOf("a.csv", "b.csv"),
  });
  expect((await cliJson(["validate", "-f", file("good.yaml")])).scenarios).toMatchObject([
    { runs: 10, seconds: 3600 },
  ]);
  expect(await cli(["validate", "-f", file("bad.yaml")])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/variant file=b.csv: .*b.csv, line 3, column "replicas"/),
  });
});

const gridWith = (sweep) => gridOf({ ...document, sweep }, "s.yaml", []);

test("named variants set several paths at once, and cross with vary", () => {
  const variants = { today: null, tight: { "steps[0].pods.count": 5, "scheduler.scoring": "MostAllocated" } };
  const grid = gridWith({ variants });
  expect(grid.variants.map(({ label, settings }) => [label, settings])).toEqual([
    ["today", {}],
    ["tight", variants.tight],
  ]);
  expect(grid.variants[1].document).toMatchObject({ scheduler: { scoring: "MostAllocated" } });
  expect(gridWith({ variants, vary: { speed: [1, 2] } }).variants.map(({ label }) => label)).toEqual(
    ["today", "tight"].flatMap((name) => [`${name}, speed=1`, `${name}, speed=2`]),
  );
});

test.each([
  [
    { variants: { a: { speed: 1 } }, vary: { speed: [1, 2] } },
    "sweep.variants.a: speed is also set by sweep.vary",
  ],
  [{ variants: { a: { sped: 1 } } }, "sweep.variants.a: a scenario has no sped"],
  [{ variants: { today: {}, 2: {} } }, "the name 2 is a number"],
])("%j is refused", (sweep, message) => {
  expect(() => gridWith(sweep)).toThrow(message);
});

test("a scenario's files are looked for in its directory", async () => {
  const steps = [{ apply: "w.yaml" }];
  const file = scratch({ "s.yaml": yamlOf({ directory: "..", steps }) });
  await expect(loadScenario(file("s.yaml"))).rejects.toThrow(file("../w.yaml").replace(/[^/]*\/\.\.\//, ""));
});
