import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { patched } from "../../../src/cloud/config/input.js";
import { startingInput } from "../../../src/testbed/input/scenario/provider-input.js";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { scenarioSchema } from "../../../src/testbed/input/scenario/schema.js";
import { exampleInput } from "../../../src/testbed/run/lab/provider-config.js";
import { programsFor } from "../../../src/testbed/run/target/lab-target.js";
import { cli, scratch } from "../../support/cli.js";

async function load(text) {
  const scenario = await loadScenario(scratch({ "s.yaml": text })("s.yaml"));
  startingInput(scenario, await exampleInput());
  return scenario;
}

test.each(readdirSync("examples/scenarios").filter((name) => name.endsWith(".yaml")))(
  "the example %s is valid",
  async (file) => {
    const scenario = await loadScenario(`examples/scenarios/${file}`);
    expect(startingInput(scenario, scenario.input ?? (await exampleInput())).settings.warnings).toEqual([]);
  },
);

// `npx vitest run test/testbed/input/scenario -u` rewrites it.
test("the JSON Schema is current", async () => {
  await expect(
    `${JSON.stringify(z.toJSONSchema(scenarioSchema, { io: "input", target: "draft-7" }), null, 2)}\n`,
  ).toMatchFileSnapshot("../../../schema/scenario.schema.json");
});

test("flags, repeats and thresholds are read as people write them", async () => {
  const scenario = await load(`
autoscaler: {flags: {--v: 4, balance-similar-node-groups: true, balancing-ignore-label: [a, b], threshold: 0.50}}
steps:
  - repeat: {times: 2, steps: [{sleep: 1s}, {restartAutoscaler: }]}
thresholds: {podWaitP99: {max: 1m}, cost: {max: 2}}`);
  expect(scenario.autoscalerFlags).toEqual([
    "--v=4",
    "--balance-similar-node-groups=true",
    "--balancing-ignore-label=a",
    "--balancing-ignore-label=b",
    "--threshold=0.50",
  ]);
  expect(scenario.steps.map(({ type }) => type)).toEqual([
    "sleep",
    "restartAutoscaler",
    "sleep",
    "restartAutoscaler",
  ]);
  expect(scenario.thresholds).toEqual([
    { figure: "podWaitP99", max: 60 },
    { figure: "cost", max: 2 },
  ]);
});

test("a simulation change is merged: null removes, and a delay is replaced whole", async () => {
  const change = (input, defaults) => patched(input, { simulation: { defaults } }, "step");
  const first = change(await exampleInput(), {
    capacity: 1,
    pricePerHour: 2,
    bootDelay: { min: "1s", max: "2s" },
  });
  expect(
    change(first, { capacity: null, bootDelay: { p50: "1s", p99: "2s" } }).settings.simulation.defaults,
  ).toEqual({ pricePerHour: 2, bootDelay: { p50: 1000, p99: 2000 } });
});

test.each([
  ["steps: [{sleeep: 1s}]", /s.yaml: steps\[0\]: unknown key "sleeep".*"sleep"/],
  ["steps: [{sleep: 1s, delete: x}]", /exactly one key/],
  ["# nothing", /s.yaml: is empty/],
  [
    'steps: [{apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: "2"}}}]',
    /spec.replicas: .*without quotes/,
  ],
  ["steps: [{wait: {timeout: 1s}}]", /steps\[0\].wait: add a condition/],
  ["steps: [{sleep: 1s}, {scale: {workload: web, to: 1}}]", /steps\[1\]: there is no "web"/],
  ["steps: [{scaleGroup: {group: generl, to: 1}}]", /no group "generl"; the nearest is "general"/],
  [
    "steps: [{simulation: {defaults: {capcity: 1}}}]",
    /steps\[0\]: simulation.defaults: unknown key "capcity"/,
  ],
  ["steps: [{apply: missing.yaml}]", /missing.yaml: cannot be read/],
  ["steps: [{sleep: 1s}]\nthresholds: {podWait99: {max: 1}}", /"podWaitP99"/],
  [
    "steps: [{sleep: 1s}]\nthresholds: {phases.mornin.cost: {max: 1}}",
    /phases.mornin: there is no such phase/,
  ],
  [
    "steps: [{sleep: 1s}]\nthresholds: {groups.generl.cost: {max: 1}}",
    /no such group; the nearest is "general"/,
  ],
  ["steps: [{sleep: 1s}]\nthresholds: {workloads.web.cost: {max: 1}}", /"cost" is not a figure of workloads/],
  ["steps: [{name: morning, sleep: 1s}]\nmeasureFrom: mornin", /the nearest is "morning"/],
  [`steps: [{repeat: {times: 1000, steps: [${"{sleep: 1s},".repeat(11)}]}}]`, /limit of 10000/],
])("%s is refused before anything starts", async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test("offline and with no autoscaler, run says how to supply one and starts nothing", async () => {
  const result = await cli(["run", "examples/scenarios/smoke.yaml", "--out", scratch()()], {});
  expect(result).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^error: cannot get autoscaler .*OFFLINE is set. Pass --autoscaler PATH/),
  });
});

test("a scenario and a config as the first release's examples had them still load", async () => {
  const scenario = await loadScenario("test/fixtures/scenario-v1.yaml");
  expect(startingInput(scenario, scenario.input as any).settings.warnings).toEqual([]);
  expect([scenario.steps.length, scenario.thresholds.length]).toEqual([8, 2]);
});

test("what a cluster filled in is dropped from a dumped manifest", async () => {
  const { steps } = await load(`
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: j, uid: "1", resourceVersion: "5", ownerReferences: [{kind: CronJob}], labels: {a: b, controller-uid: "1"}}
      spec: {selector: {matchLabels: {controller-uid: "1"}}, template: {metadata: {labels: {batch.kubernetes.io/controller-uid: "1"}}}}
      status: {active: 1}`);
  expect(steps[0].workloads).toEqual([
    expect.objectContaining({
      manifest: {
        apiVersion: "batch/v1",
        kind: "Job",
        metadata: { name: "j", namespace: "default", labels: { a: "b" } },
        spec: { template: { metadata: { labels: {} } } },
      },
    }),
  ]);
});

test("a threshold with a sign is relative also without quotes, and a share written as a percentage is warned of", async () => {
  const file = scratch({
    "s.yaml": "steps: [{sleep: 1s}]\nthresholds: {cost: {max: +5, min: -0.5}, cpuUtilisation: {max: 60}}",
  })("s.yaml");
  const { thresholds, relativeThresholds, warnings } = await loadScenario(file, {
    set: ["thresholds.evictions.max=+0"],
  });
  expect(relativeThresholds.map(({ figure, amount }) => [figure, amount])).toEqual([
    ["cost", -0.5],
    ["cost", 5],
    ["evictions", 0],
  ]);
  expect([thresholds.length, warnings]).toEqual([
    1,
    [expect.stringContaining("cpuUtilisation: this is a share from 0 to 1")],
  ]);
});

test("run refuses a threshold that it cannot check", async () => {
  const file = scratch({ "s.yaml": "steps: [{sleep: 1s}]\nthresholds: {cost: {max: -50%}}" });
  expect(await cli(["run", file("s.yaml"), "--out", file()])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("thresholds.cost: only `sweep` can check"),
  });
});

test("--autoscaler auto overrides the scenario's version", async () => {
  const file = scratch({ "s.yaml": 'autoscaler: {version: "1.34"}\nsteps: [{sleep: 1s}]' });
  vi.stubEnv("CLUSTER_AUTOSCALER", process.execPath);
  onTestFinished(() => void vi.unstubAllEnvs());
  const scenario = await loadScenario(file("s.yaml"));
  const programs = await programsFor(scenario, { autoscaler: "auto", progress() {} });
  expect(programs.autoscaler).toEqual({ binary: process.execPath });
});

const inConfigMap = (pattern) =>
  `steps: [{apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-priority-expander}, data: {priorities: "50: ['${pattern}']"}}}]`;
const inScenario = (pattern) => `autoscaler: {priorities: {50: ['${pattern}']}}\nsteps: [{sleep: 1s}]`;

test.each(["*spot*", "^(?!gpu).*", "a{1001}"])(
  "the priority pattern %s, which Go rejects, is refused",
  async (pattern) => {
    await expect(load(inScenario(pattern))).rejects.toThrow(
      `autoscaler.priorities: 50: "${pattern}" is no regular`,
    );
    await expect(load(inConfigMap(pattern))).rejects.toThrow(
      `data.priorities: 50: "${pattern}" is no regular`,
    );
  },
);

test.each(["(?i)spot", "(?P<pool>[[:alpha:]]+)-.*"])(
  "the priority pattern %s, which only Go takes, is kept",
  async (pattern) => {
    expect((await load(inScenario(pattern))).priorities).toEqual({ 50: [pattern] });
  },
);

test.each([
  ["50: .*spot.*", "50: write a list of patterns"],
  ["50: [{name: spot}]", "50: write a list of patterns"],
  ["- .*spot.*", "write a map"],
  ["", "holds no priorities"],
])("the priorities %j in a ConfigMap are refused", async (text, message) => {
  await expect(load(inConfigMap("x").replace("50: ['x']", text))).rejects.toThrow(message);
});

test("a ConfigMap may clear the priorities", async () => {
  expect((await load(inConfigMap("x").replace("50: ['x']", "{}"))).steps).toHaveLength(1);
});
