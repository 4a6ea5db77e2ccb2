import { expect, test } from "vitest";
import { configOf } from "../../../src/cloud/config/input.js";
import { appliedOf } from "../../../src/testbed/input/scenario/applied/applied.js";
import { appliedSteps } from "../../../src/testbed/input/scenario/applied/steps.js";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { settingsOf } from "../../../src/testbed/input/scenario/settings.js";
import { customController } from "../../../src/testbed/input/workload/workload.js";
import { changesBetween } from "../../../src/testbed/judge/result/changes.js";
import { differencesOf } from "../../../src/testbed/report/differences.js";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { textOf } from "../../../src/testbed/report/table.js";
import { labInput } from "../../../src/testbed/run/target/lab-target.js";
import { deployment, settings, template } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { names, story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

const named = (apiVersion: string, kind: string, rest: object) => ({
  apiVersion,
  kind,
  metadata: { name: "web" },
  ...rest,
});
const app = (name: string, cpu = "3") => deployment(name, 2, { requests: { cpu } });

function manifests(): any[] {
  const web: any = JSON.parse(JSON.stringify(app("web")));
  web.spec.template.metadata.annotations = {
    "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
    "app.metrics.token": "hunter2",
  };
  Object.assign(web.spec.template.spec.containers[0], {
    env: [{ name: "PASSWORD", value: "hunter2" }],
    args: ["--token=hunter2"],
  });
  return [
    web,
    named("autoscaling/v2", "HorizontalPodAutoscaler", {
      spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
    }),
    named("policy/v1", "PodDisruptionBudget", { spec: { minAvailable: 1, selector: {} } }),
    named("v1", "Secret", { stringData: { labels: "hunter2", pin: 4711 } }),
    named("example.com/v1", "Database", { spec: { metrics: { token: "hunter2" }, selector: { pin: 4711 } } }),
    named("v1", "ConfigMap", { data: { priorities: "hunter2" } }),
    { ...JSON.parse(JSON.stringify(web)), ...customController },
  ];
}

const written = () => ({
  document: {
    provider: {
      config: settings(),
      templates: [template("web", { desired: 1 })] as any[],
      simulation: { groups: { web: { pricePerHour: 1, bootDelay: "90s" } as any } },
    },
    steps: [
      { apply: manifests() },
      { parallel: [{ traffic: { workload: "Deployment/web", file: "day.csv" } }, { sleep: "1m" }] },
      { replay: { file: "pods.csv" } },
      { wait: { pendingPods: 0, timeout: "5m" } },
    ] as any[],
  },
  "day.csv": "time,value\n0,1\n60,2\n120,1\n",
  "pods.csv": "name,start,end,cpu,memory\np,0,60,1,1Gi\n",
});
type Edit = (input: ReturnType<typeof written>) => unknown;

/** A run with nothing in it but its record of the scenario, which lies in a directory of its own. */
async function runWith(edit: Edit = () => {}, isLab = true) {
  const input = written();
  edit(input);
  const { document, ...files } = input;
  const scenario = await loadScenario(scratch({ "s.yaml": JSON.stringify(document), ...files })("s.yaml"));
  const start = await labInput(scenario, () => {});
  const given = [scenario, configOf(start), start.config.value] as const;
  const run = story({ settings: settingsOf(...given), applied: appliedOf(...given, isLab) });
  run.step(0, "load", "up");
  run.node(0, "n");
  return ended(run, 100);
}
const toldOf = async (edit: Edit, base?: Edit) =>
  differencesOf((await runWith(base)).result, (await runWith(edit)).result);

const applied = ({ document }): any[] => document.steps[0].apply;
const pod = (input) => applied(input)[0].spec.template;
const cut: Edit = (input) => (pod(input).spec.containers[0].resources.requests.cpu = "100m");
const simulation = ({ document }) => document.provider.simulation.groups.web;

const notCompared = expect.stringMatching(/^What may be secret is not compared: .*env/);

test("one scenario in two directories differs in nothing", async () => {
  expect((await toldOf(() => {})).sentences).toEqual([
    "No flag, version, setting, group, workload or step differs.",
    notCompared,
  ]);
});

test.each<[string, Edit]>([
  [
    "1 workload differs: Deployment/default/web in containers[0].resources.requests.cpu (3 against 100m).",
    cut,
  ],
  ["Deployment/default/web in spec.replicas (2 against 5)", (input) => (applied(input)[0].spec.replicas = 5)],
  [
    "HorizontalPodAutoscaler/default/web in spec.maxReplicas (9 against 4)",
    (input) => (applied(input)[1].spec.maxReplicas = 4),
  ],
  [
    "PodDisruptionBudget/default/web in spec.selector ({} against not set)",
    (input) => delete applied(input)[2].spec.selector,
  ],
  [
    "safe-to-evict (false against true)",
    (input) => (pod(input).metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "true"),
  ],
  ["only A has PodDisruptionBudget/default/web", (input) => applied(input).splice(2, 1)],
  [
    "only B has Deployment/default/web (form 2)",
    ({ document }) => document.steps.push({ apply: app("web", "1") }),
  ],
  [
    "1 group differs: web in max (",
    ({ document }) => (document.provider.templates = [template("web", { desired: 1, max: 7 })]),
  ],
  [
    "web in allocatable.cpu (",
    ({ document }) =>
      (document.provider.templates[0].status.allocatable = {
        ...document.provider.templates[0].status.allocatable,
        cpu: "1",
      }),
  ],
  [
    "1 group differs: web in pricePerHour (1 against 0.5).",
    (input) => (simulation(input).pricePerHour = 0.5),
  ],
  [
    "1 group differs: web in simulation.bootDelay (90s against 3m).",
    (input) => (simulation(input).bootDelay = "3m"),
  ],
  ["in points (list of", (input) => (input["day.csv"] = input["day.csv"].replace("60,2", "60,3"))],
  [
    "steps[2] in entries (list of 2",
    (input) => (input["pods.csv"] = input["pods.csv"].replace("1Gi", "2Gi")),
  ],
  ["steps[3] in seconds (300 against 60)", ({ document }) => (document.steps[3].wait.timeout = "1m")],
])("a comparison says: %s", async (words, edit) => {
  expect((await toldOf(edit)).sentences.join(" ")).toContain(words);
});

test("the priority expander's ConfigMap is compared", async () => {
  const preferring =
    (group: string): Edit =>
    (input) =>
      applied(input).push(
        named("v1", "ConfigMap", {
          metadata: { name: "cluster-autoscaler-priority-expander" },
          data: { priorities: `10: [${group}]` },
        }),
      );
  expect((await toldOf(preferring("w.*"), preferring("web"))).sentences[0]).toContain(
    "data.priorities (10: [web] against 10: [w.*])",
  );
});

function* leavesOf(value: any): Generator<[any, string]> {
  for (const [key, child] of Object.entries(value))
    if (typeof child === "object") yield* leavesOf(child);
    else yield [value, key];
}

test("a change in any value of a manifest is one change, but a secret leaves no trace", async () => {
  const base = (await runWith()).result.applied;
  expect(JSON.stringify(base)).not.toMatch(/hunter2|"4711"/);
  const editable = (input) =>
    [...leavesOf(applied(input))].filter(
      ([parent, key]) => !/^(kind|apiVersion)$/.test(key) && !(key === "name" && parent[key] === "web"),
    );
  const leaves = editable(written());
  expect(leaves.length).toBeGreaterThan(20);
  for (const [index, [holder, name]] of leaves.entries()) {
    const { result } = await runWith((input) => {
      const [parent, key] = editable(input)[index];
      parent[key] += 1;
    });
    const isLeftOut = name === "image" || /hunter2|4711|PASSWORD/.test(holder[name]);
    expect(changesBetween(base, result.applied), name).toMatchObject(
      isLeftOut ? [] : [{ part: "workloads" }],
    );
  }
});

test("a secret in a pool, a replay or a group leaves no trace either", async () => {
  const appliedWith = async (secret: string) => {
    const annotations = { "kwok.example.com/token": secret };
    const spec = { containers: [{ name: "main", env: [{ name: "PASSWORD", value: secret }] }] };
    const manifest = named("v1", "Pod", { metadata: { annotations }, spec });
    const source = { kind: "PodPool", name: "pool", source: "" };
    const entry = { at: 0, key: "p", do: "start-pod", owner: "p", manifest: () => manifest };
    const { result } = await runWith((input) => {
      Object.assign(input.document.provider.templates[0].metadata.annotations, annotations);
    });
    const steps: any[] = [
      { workloads: [{ ...source, pool: { ...source, template: manifest } }], task: { do: "sleep" } },
      { task: { do: "replay", entries: [entry] } },
      { task: { do: "simulation", patch: { defaults: { advertised: { metadata: { annotations } } } } } },
    ];
    return [result.applied, appliedSteps(steps)];
  };
  expect(await appliedWith("hunter2")).toEqual(await appliedWith("hunter3"));
});

test("a changed price is a caution, and is not told again as a setting", async () => {
  const { cautions, tables } = await toldOf((input) => (simulation(input).pricePerHour = 0.5));
  expect(cautions).toEqual([expect.stringContaining("A node of web has another price")]);
  expect(tables.flatMap(({ rows }) => rows).map((row) => row.map(textOf))).toEqual([
    ["web", "pricePerHour", "1", "0.5"],
  ]);
});

test("hundreds of changes are summed up, with the requests first, and like ones in one row", async () => {
  const many =
    (cpuOf: (index: number) => string, replicas: number): Edit =>
    (input) =>
      applied(input).push(
        ...names("app", 300).map((name, index) =>
          deployment(name, replicas, { requests: { cpu: cpuOf(index) } }),
        ),
      );
  const { sentences, tables } = await toldOf(
    many((index) => (index < 200 ? "100m" : `${index}m`), 3),
    many(() => "1", 2),
  );
  expect(sentences).toEqual([
    expect.stringMatching(
      /^300 workloads differ: requests \(.* and 297 more\); replicas \(.* and 297 more\); limits \(.*\)\.$/,
    ),
    notCompared,
  ]);
  expect([tables[0].rows.length, tables[0].footnote]).toEqual([20, expect.stringContaining("183 more rows")]);
  expect(textOf(tables[0].rows[0][0])).toMatch(/and 198 more$/);
});

test("what is not recorded is not said to be the same", async () => {
  const { result } = await runWith();
  expect(differencesOf({ ...result, applied: undefined }, result).sentences).toEqual([
    expect.stringMatching(/not known in full, as an earlier release made A\b/),
  ]);
  expect(differencesOf(result, (await runWith(undefined, false)).result).sentences).toEqual([
    expect.stringContaining("B ran in a given cluster"),
    notCompared,
  ]);
});

test("compare names a change in the terminal and as JSON", async () => {
  const [a, b] = [scratch()(), scratch()()];
  await writeResultFiles(a, (await runWith()).result);
  await writeResultFiles(b, (await runWith(cut)).result);
  const compare = async (...flags) => (await command(["compare", a, b, "--out", b, ...flags])).stdout;
  expect(await compare()).toMatch(
    /Workloads that differ:\n.*\nDeployment\/default\/web +\S+requests.cpu +3 +100m/,
  );
  expect(JSON.parse(await compare("-o", "json")).changes).toEqual([
    {
      part: "workloads",
      name: "Deployment/default/web",
      field: "spec.template.spec.containers[0].resources.requests.cpu",
      a: "3",
      b: "100m",
    },
  ]);
});

test("a sweep's summary names what each variant changes", async () => {
  const cheaper = await runWith((input) => (simulation(input).pricePerHour = 0.5));
  const { read, variants } = await merged(
    sweepOf({ old: [await runWith()], small: [await runWith(cut)], cheaper: [cheaper] }),
  );
  expect(variants.map(({ changes }) => changes.length)).toEqual([0, 1, 1]);
  expect(read("summary.md")).toMatch(/against small: 1 workload differs.*\(3 against 100m\)/);
  expect(read("summary.md")).toContain("A node of web has another price");
});
