import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mergeSweeps } from "../../../src/api/sweep.js";
import { configOf } from "../../../src/cloud/config/input.js";
import { loadScenario, readScenarioDocument } from "../../../src/testbed/input/scenario/scenario.js";
import { valuesOverrides } from "../../../src/testbed/input/scenario/values-option.js";
import { loadVariant } from "../../../src/testbed/sweep/prepare.js";
import { writePlan } from "../../../src/testbed/sweep/store.js";
import { compareValues } from "../../../src/testbed/sweep/values-gate.js";
import { gridOf } from "../../../src/testbed/sweep/variants.js";
import { yamlOf } from "../../support/builders.js";
import { command } from "../../support/command.js";
import { autoscaler, imported, uuid } from "../../support/dumps.js";
import { story } from "../../support/events.js";
import { shop } from "../../support/history.js";
import { costs, ended, merged, sweepOf } from "../../support/sweeps.js";

const running = autoscaler([
  "--scale-down-unneeded-time=3m",
  "--scan-interval=20s",
  "--balancing-ignore-label=own",
]);
const base = {
  image: { tag: "v1.35.0" },
  autoDiscovery: { clusterName: "acme" },
  autoscalingGroups: [{ name: `eks-web-${uuid}`, minSize: 5, maxSize: 9 }],
  extraArgs: {
    "scale-down-unneeded-time": "5m",
    expander: "priority",
    v: 4,
    "scale-down-utilization-threshold": 0.5,
  },
  expanderPriorities: "50:\n  - ^eks-web-.*\n10:\n  - .*\n",
};
const withArgs = (extra) => ({ ...base, extraArgs: { ...base.extraArgs, ...extra } });

async function setUp(other = {}, first = base as any, options = {}) {
  const files = { "base.yaml": yamlOf(first), "new.yaml": typeof other === "string" ? other : yamlOf(other) };
  const { file } = await imported([...shop(), running], options, files);
  const load = (given) => loadScenario(file("out/scenario.yaml"), given);
  async function gate(...flags) {
    const args = [
      "sweep",
      "out/scenario.yaml",
      "--values",
      "base.yaml",
      "--values",
      "new.yaml",
      "--out",
      "gate",
    ];
    const { exitCode, stdout, stderr } = await command([...args, ...flags], { cwd: file() });
    const summary = existsSync(file("gate/summary.md")) ? readFileSync(file("gate/summary.md"), "utf8") : "";
    return { exitCode, stdout, stderr, summary, hasRuns: existsSync(file("gate/runs")) };
  }
  return { file, load, gate };
}

test("--values gives flags, version, priorities and limits, by the cloud's names, and goes over an import's", async () => {
  const { file, load } = await setUp();
  const scenario = await load({ values: file("base.yaml"), set: ["autoscaler.flags.expander=price"] });
  expect(scenario.autoscalerFlags?.toSorted()).toEqual([
    "--balancing-ignore-label=kwok-grpc-provider/group",
    "--balancing-ignore-label=own",
    "--expander=price",
    "--scale-down-unneeded-time=5m",
    "--scale-down-utilization-threshold=0.5",
    "--scan-interval=20s",
  ]);
  expect([scenario.autoscalerVersion, scenario.priorities]).toEqual([
    "1.35",
    { 10: ["^batch$", "^web$"], 50: ["^web$"] },
  ]);
  expect(configOf(scenario.input as any).groups[1]).toMatchObject({ id: "web", min: 5, max: 9, desired: 3 });
});

test("A,B layers files, and a sweep's runs depend on each", async () => {
  const { file, load } = await setUp({ extraArgs: { expander: "price" } });
  const { autoscalerFlags, files } = await load({ values: `${file("base.yaml")},${file("new.yaml")}` });
  expect(autoscalerFlags).toEqual(
    expect.arrayContaining(["--expander=price", "--scale-down-unneeded-time=5m"]),
  );
  expect([...files.keys()]).toEqual(expect.arrayContaining(["../base.yaml", "../new.yaml"]));
});

test("a scenario's own keys go over its autoscaler.values, and say so", async () => {
  const { autoscalerFlags, autoscalerVersion, warnings } = await (
    await setUp()
  ).load({
    set: ["autoscaler.values=../base.yaml"],
  });
  expect([autoscalerVersion, autoscalerFlags?.filter((flag) => flag.includes("unneeded"))]).toEqual([
    "1.33",
    ["--scale-down-unneeded-time=3m"],
  ]);
  expect(warnings.join()).toContain(
    "scale-down-unneeded-time is not used: the scenario or --set goes over it",
  );
});

test("files that come to the same settings pass, and start no lab", async () => {
  const { "scale-down-utilization-threshold": _, ...rest } = base.extraArgs;
  const extraArgs = {
    ...rest,
    "scale-down-unneeded-time": "300s",
    v: 2,
    "scale-down-delay-after-add": "10m0s",
  };
  const values = {
    ...base,
    extraArgs,
    additionalLabels: { team: "platform" },
    expanderPriorities: { 10: [".*"], 50: [".*web.*"] },
  };
  const { gate } = await setUp(values);
  // The second finds the files of the first.
  for (const { exitCode, summary, stdout, hasRuns } of [await gate(), await gate()]) {
    expect([exitCode, hasRuns]).toEqual([0, false]);
    expect(summary).toMatch(
      /^### imported cluster: passed\n\n\*\*Verdict:\*\* The files come to the same settings/,
    );
    expect(stdout).toContain("no lab was started");
  }
});

test.each([
  ["scale-down-uneeded-time", withArgs({ "scale-down-uneeded-time": "hush" }), []],
  [
    "scale-down-unneeded-time",
    withArgs({ "scale-down-unneeded-time": "9m" }),
    ["--set", "autoscaler.flags.scale-down-unneeded-time=1m"],
  ],
  ["version", { ...base, image: { tag: "v1.36.1" } }, ["--autoscaler", "auto"]],
  ["autoDiscovery.tags", { ...base, autoDiscovery: { clusterName: "acme", tags: ["x"] } }, []],
  ["size of web", { ...base, autoscalingGroups: [] }, []],
  ["image.tag", { ...base, image: { tag: "v1.35.2" } }, ["--set", "autoscaler.version=1.35"]],
  ["image.repository", { ...base, image: { ...base.image, repository: "hush/fork" } }, []],
  ["scan-interval", withArgs({ "scan-interval": "20s" }), []],
  [".*the pattern.*", { ...base, expanderPriorities: { 50: ["^eks-web-.*", "^gke-"], 10: [".*"] } }, []],
  ["resources.limits.memory", { ...base, resources: { limits: { memory: "16Mi" } } }, []],
  ["resources.limits.cpu", { ...base, resources: { limits: { cpu: "10m" } } }, []],
  ["max-inactivity", withArgs({ "max-inactivity": "1s" }), []],
  ["awsRegion", { ...base, awsRegion: "hush" }, []],
  ["extraArg.v", { ...base, extraArg: { v: 1 } }, []],
  ["the number of replicas", { ...base, replicaCount: 0 }, []],
])("a change in %s that no lab can try does not pass", async (setting, other, flags) => {
  const { exitCode, summary, hasRuns } = await (await setUp(other)).gate(...flags);
  expect([exitCode, hasRuns]).toEqual([4, false]);
  expect(summary).toMatch(new RegExp(`\\| ${setting} \\|.*not tried`));
  expect(summary).not.toContain("hush");
});

test.each([
  ["", /new.yaml: holds no values of the autoscaler's chart/],
  ["extraArgs: {expander: least-wast}", /new.yaml: expander: .*the nearest is "least-waste"/],
  [
    "expanderPriorities: {50: ['^(?!.*batch).*']}",
    /new.yaml: expanderPriorities: 50: .* is no regular expression/,
  ],
  ["expanderPriorities: {high: [web]}", /new.yaml: expanderPriorities: "high" is no whole number/],
  ["extraArgs: --v=4", /new.yaml: extraArgs: write a map/],
  ["extraArgs:\n  v:\n    expander: price", /extraArgs.v: write one value/],
  ["autoscalingGroups: [{name: web, minSize: 3}]", /needs a minSize, a maxSize/],
])("the values %j are refused", async (text, message) => {
  const { exitCode, stderr } = await (await setUp(text)).gate();
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

async function changesOf(first, other) {
  const { file } = await setUp(other, first);
  const values = [file("base.yaml"), file("new.yaml")];
  const document = await readScenarioDocument(file("out/scenario.yaml"));
  const { byPath } = await valuesOverrides(values, document, file("out/scenario.yaml"));
  const { variants } = gridOf(document, file("out/scenario.yaml"), [], [], { paths: values, byPath });
  const scenarios = await Promise.all(
    variants.map((each) => loadVariant(each, 1, file("out/scenario.yaml"), () => {})),
  );
  return compareValues(variants, scenarios, [])?.changes.map(
    ({ setting, from, to, untried }) => `${setting}: ${from} > ${to}${untried ? ", untried" : ""}`,
  );
}

test("what only the new file has is compared with the scenario's, and what it drops with the default", async () => {
  const bare = { extraArgs: { "scan-interval": "20s" } };
  const other = { image: { tag: "v1.36.1" }, extraArgs: { "scale-down-unneeded-time": "10m" } };
  expect(await changesOf(bare, other)).toEqual([
    "scale-down-unneeded-time: 3m > 10m",
    "scan-interval: 20s > 10s (default)",
    "version: 1.33 > 1.36",
  ]);
  expect(await changesOf({ "cluster-autoscaler": base }, { "cluster-autoscalar": base })).toEqual([
    "the parent chart's key: set > changed, untried",
  ]);
  const release = (version) => ({
    kind: "HelmRelease",
    spec: { chart: { spec: { version } }, values: base },
  });
  expect(await changesOf(release("9.37.0"), release("9.54.0"))).toEqual([
    "HelmRelease: spec.chart.spec.version: set > changed, untried",
  ]);
  expect(await changesOf(base, withArgs({ "balancing-label": "team" }))).toContain(
    "the balancing-label team: not set > set, untried",
  );
});

test("priorities are refused for anonymised groups, and shards that start no lab merge", async () => {
  expect((await (await setUp(base, base, { anonymise: true })).gate()).stderr).toContain(
    "groups are anonymised",
  );
  const { gate, file } = await setUp(base);
  await gate("--shard", "1/2");
  expect((await merged(file("gate"))).outcome).toBe("passed");
});

test("the shards of two gates that start no lab do not merge into a pass", async () => {
  const same = await setUp(base);
  const untried = await setUp({ ...base, awsRegion: "elsewhere" });
  await same.gate("--shard", "1/2");
  await untried.gate("--shard", "2/2");
  expect(await merged(same.file("gate"), untried.file("gate"))).toMatchObject({
    outcome: "failed",
    notes: [expect.stringContaining("holds the plan of another sweep")],
  });
});

test("a sweep that needs no lab leaves the directory of another sweep alone", async () => {
  const { gate } = await setUp(base);
  const out = await sweepOf({ old: costs(100), new: costs(115) });
  await mergeSweeps([out], { out });
  const stored = () => ["plan.json", "sweep.json"].map((name) => readFileSync(`${out}/${name}`, "utf8"));
  const before = stored();
  expect(await gate("--out", out)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Choose another directory"),
  });
  expect(stored()).toEqual(before);
});

test("a change whose thresholds hold only for the baseline is inconclusive, and no threshold is made up", async () => {
  const met = story({ thresholds: [{ figure: "cost", max: 9 }] });
  met.node(0, "n");
  const out = await sweepOf({ old: [ended(met, 200)], new: costs(115) });
  const changes = [{ variant: 1, setting: "expander", from: "price", to: "random" }];
  await writePlan(out, {
    ...JSON.parse(readFileSync(`${out}/plan.json`, "utf8")),
    values: { changes, warnings: [] },
  });
  const { exitCode, stdout } = await command(["sweep", "merge", out, "--out", out]);
  expect([exitCode, stdout]).toEqual([
    4,
    expect.stringContaining("Inconclusive, as no threshold judges the change"),
  ]);
  expect(JSON.parse(readFileSync(`${out}/sweep.json`, "utf8"))).toMatchObject({
    thresholds: [{ variant: 0, verdict: "met" }],
    unproven: [{ variant: 1, claim: "a threshold judges the change" }],
  });
  expect(readFileSync(`${out}/junit.xml`, "utf8")).toContain('<failure message="inconclusive: none does');
});

test("the summary leads with the verdict, the settings that differ, and the cost", async () => {
  const out = await sweepOf(
    { old: costs(100, 101, 99), new: costs(115, 117, 113) },
    { limits: ["cost<=+5%"] },
  );
  const changes = [{ variant: 1, setting: "expander", from: "price", to: "@all" }];
  await writePlan(out, {
    ...JSON.parse(readFileSync(`${out}/plan.json`, "utf8")),
    values: { changes, warnings: ["guessed"] },
  });
  const [, verdict, cost, , luck, ...rest] = (await merged(out))
    .read("summary.md")
    .replaceAll("\\$", "$")
    .split("\n\n");
  expect(verdict).toMatch(/^\*\*Verdict:\*\* Missed: cost.*Seen: \+15/);
  expect([cost, luck]).toEqual([
    expect.stringMatching(/^new costs 15% more in the measured time, from \$1.80 to \$2.07 an hour/),
    expect.stringContaining("+$0.23 to +$0.31 an hour"),
  ]);
  expect(rest.join()).toMatch(/Warning: guessed[^]*\| expander \| price \| ` @all ` \|/);
});

test("a release newer than the known ones is the scenario's, and CSI-aware scheduling reaches its lab", async () => {
  const values = { ...withArgs({ "enable-csi-node-aware-scheduling": false }), image: { tag: "v1.37.0" } };
  const { load, file } = await setUp(values);
  const scenario = await load({ values: file("new.yaml") });
  expect(scenario.autoscalerVersion).toBe("1.37");
  expect(scenario.autoscalerFlags).toContain("--enable-csi-node-aware-scheduling=false");
});

test("a change that no threshold judges is refused", async () => {
  expect(await (await setUp(withArgs({ expander: "price" }))).gate()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no threshold of out/scenario.yaml judges the change"),
    hasRuns: false,
  });
});
