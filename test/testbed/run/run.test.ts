import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { listAll } from "../../../src/kube/list.js";
import { deployment, template } from "../../support/builders.js";
import { cli, cliJson, scratch } from "../../support/cli.js";
import { startFaultProxy } from "../../support/fault-proxy.js";
import { provider, run, site } from "../../support/runs.js";
import { markSlow } from "../../support/slow.js";
import { createWorld, uniqueName } from "../../support/world.js";

markSlow(/dead API server/);

test("a scenario without an autoscaler runs in a throwaway lab; a missed threshold exits with 3", async () => {
  const { child, file, read, result } = run({
    name: "<b>x</b></script>",
    provider,
    steps: [
      { apply: deployment("app", 2) },
      { ramp: { workload: "app", to: 4, over: "1s" } },
      { simulation: { groups: { web: { capacity: 4 } } } },
      { scaleGroup: { group: "web", to: 6 } },
      { wait: { pendingPods: 0, group: "web", readyNodes: 4, failedLaunches: 2 } },
      { delete: "app" },
      { scaleGroup: { group: "web", to: 0 } },
      { wait: { nodes: 0, boundPods: 0 } },
    ],
    thresholds: { peakNodes: { max: 3 }, pods: { min: 4 } },
  });
  const { exitCode, stdout, stderr } = await child;
  expect(stderr).toContain("[8/8] wait for boundPods 0, nodes 0");
  expect(stderr).not.toContain("\r");
  expect(stdout).toMatch(/Peak nodes at most 3 +MISSED +4/);
  expect(exitCode).toBe(3);
  const { figures, faults, spending, timeline } = result();
  expect(result()).toMatchObject({
    version: 1,
    outcome: "missed",
    seed: 7,
    figures: { pods: 4, podsNeverBound: 0, peakNodes: 4, failedLaunches: 2, loops: null },
  });
  // A node that registers within the same instant leaves no row for booting.
  const booting = spending.find(({ use }) => use === "booting")?.cost ?? 0;
  expect(figures.cost - booting).toBeCloseTo(figures.nodeHours * 3600);
  expect(faults.map(({ label }) => label)).toEqual(["simulation changed", "failed launches: 2"]);
  const written = read("result.json");
  rmSync(file("out/result.json"));
  expect(await cli(["report", file("out")])).toMatchObject({ exitCode: 0 });
  expect(read("result.json")).toBe(written);
  expect(Math.max(...timeline.pendingPods)).toBe(4);
  expect(read("junit.xml")).toMatch(/tests="10" failures="1"[^]*<failure message="peakNodes is 4">/);
  expect(readdirSync(file())).toEqual(["out", "s.yaml"]);
  expect(existsSync(file("out/logs/provider.log"))).toBe(true);

  const { differences } = await cliJson([
    "compare",
    file("out"),
    "test/fixtures/result-v1.json",
    "--out",
    file("out"),
  ]);
  const peak = JSON.parse(readFileSync("test/fixtures/result-v1.json", "utf8")).figures.peakNodes;
  expect(differences).toContainEqual(
    expect.objectContaining({ figure: "peakNodes", a: 4, b: peak, difference: peak - 4 }),
  );
  for (const page of ["report.html", "compare.html", "junit.xml"]) {
    expect(read(page)).toContain("&#60;b&#62;x&#60;/b&#62;");
    expect(read(page)).not.toMatch(/<b>|\b(src|href)="/);
  }
});

test("a timeout says what was pending and why", async () => {
  const { child, result } = run({
    provider,
    steps: [
      { apply: deployment("app", 2, { requests: { cpu: "64" }, tolerations: [] }) },
      { wait: { pendingPods: 0, timeout: "3s" } },
    ],
  });
  const { exitCode, stderr } = await child;
  expect(stderr).toMatch(
    /timed out after 3 s: pendingPods is 2, not 0[^]*scheduler [^]*do not tolerate[^]*web: too little cpu/,
  );
  expect([exitCode, result().outcome, result().figures.podsNeverBound]).toEqual([1, "failed", 2]);
});

test("in a given cluster, Ctrl-C removes what the run made and restores the configuration", async () => {
  const world = await createWorld({ templates: [template("base", { min: 1 })] });
  await world.start({ registerReady: true });
  const kept = await world.settled("base", 1);
  const maps = async () =>
    (await listAll<any>(world.kube, `/api/v1/namespaces/${world.name}/configmaps`))
      .filter(({ metadata }) => metadata.name.startsWith("kwok-provider"))
      .map(({ data, metadata }) => [data, metadata.managedFields.map(({ operation }) => operation)]);
  const before = await maps();
  const app = deployment(uniqueName(), 2, { nodeSelector: { "kwok-grpc-provider/owner": world.name } });
  const flags = [
    ...world.flags,
    "--address",
    world.provider.address,
    "--provider-metrics",
    `http://${world.provider.httpAddress}/metrics`,
  ];
  const pods = () => listAll(world.kube, "/api/v1/pods", { labelSelector: `app=${app.metadata.name}` });

  const { child, result } = run(
    { provider, steps: [{ apply: app }, { scaleGroup: { group: "web", to: 3 } }, { sleep: "1h" }] },
    ...flags,
  );
  await expect.poll(() => world.nodes("web")).toHaveLength(3);
  await expect.poll(pods).toHaveLength(2);
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(1);
  expect(result().steps.at(-1).error).toBe("interrupted");
  expect(await maps()).toEqual(before);
  expect((await world.nodes()).map(({ metadata }) => metadata.uid)).toEqual([kept[0].metadata.uid]);
  await expect.poll(pods).toEqual([]);

  const existing = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "kwok-provider-config", namespace: world.name },
  };
  expect(await run({ steps: [{ apply: existing }] }, ...flags).child).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("already exists"),
  });
  expect(await maps()).toEqual(before);
  expect(await run({ autoscaler: {}, steps: [{ sleep: "1s" }] }, ...flags).child).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("needs a cluster-autoscaler"),
  });
});

const huge = { requests: { cpu: "64" } };
const job = (name, options) => {
  const { template: pod } = deployment(name, 1, { ...options, restartPolicy: "Never" }).spec;
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, uid: "63d308bd-5475-4179-8839-025c66ab26be" },
    spec: { template: pod },
  };
};

test("an unschedulable Job, dumped from a cluster, passes neither a wait nor a threshold", async () => {
  const { runThere } = await site();
  const apply = job(uniqueName(), huge);
  expect(
    await runThere({ steps: [{ apply }, { wait: { pendingPods: 0, timeout: "2s" } }] }).child,
  ).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("pendingPods is 1, not 0"),
  });
  expect(
    await runThere({ steps: [{ apply }], thresholds: { podsNeverBound: { max: 0 } } }).child,
  ).toMatchObject({ exitCode: 3 });
});

test.each([
  ["/healthz", /is not the provider's metrics/],
  ["/wrong", /HTTP 404/],
])("%s in place of the metrics passes no threshold on them", async (path, reason) => {
  const { world, runThere } = await site();
  const scenario = { steps: [{ sleep: "10ms" }], thresholds: { failedLaunches: { max: 0 } } };
  const { child, result } = runThere(
    scenario,
    "--provider-metrics",
    `http://${world.provider.httpAddress}${path}`,
  );
  expect((await child).exitCode).toBe(3);
  expect(result()).toMatchObject({
    figures: { failedLaunches: null },
    unmeasured: { failedLaunches: expect.stringMatching(reason) },
  });
});

test("a killed run keeps its figures, and what it borrowed and launched is undone afterwards", async () => {
  const { world, runThere } = await site({ templates: [template("web")] });
  const config = async () =>
    (await world.kube.json<any>("GET", `/api/v1/namespaces/${world.name}/configmaps/kwok-provider-config`))
      .data;
  const before = await config();
  const simulation = { defaults: { capacity: 2, bootDelay: "1h" } };
  const app = deployment(uniqueName(), 3, huge);
  const { child, file, read } = runThere({
    provider: { simulation },
    steps: [{ apply: app }, { scaleGroup: { group: "web", to: 5 } }, { sleep: "1000h" }],
  });
  await expect.poll(() => read("events.jsonl")).toMatch(/"STOCKOUT":3/);
  await expect.poll(() => read("events.jsonl").match(/"type":"pod",.*"workload"/g)).toHaveLength(3);
  expect(await runThere({ steps: [{ sleep: "1s" }] }).child).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Another run"),
  });
  child.kill("SIGKILL");
  await child;
  expect(await cli(["report", file("out")])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("the run was killed"),
  });
  expect(JSON.parse(read("result.json"))).toMatchObject({ outcome: "failed", figures: { pods: 3 } });
  expect((await cli(["explain", file("out"), "group/web"])).stdout).toMatch(
    /provider: 3 launches of web failed with STOCKOUT[^]*2 instances of web still booting/,
  );
  expect((await cli(["doctor", ...world.flags])).stdout).toContain("[killed-run]");

  expect(await cli(["cleanup", "--run", ...world.flags])).toMatchObject({
    exitCode: 0,
    stdout: "the run is undone",
  });
  expect([await config(), await world.instances("web")]).toEqual([before, []]);
  await expect
    .poll(() => listAll(world.kube, "/api/v1/pods", { labelSelector: `app=${app.metadata.name}` }))
    .toEqual([]);
});

test("a broken watch is recorded, and a dead API server ends a sleep", async (context) => {
  const { world, runThere } = await site();
  const proxy = await startFaultProxy(world.kubeconfig, scratch()("kubeconfig"));
  context.onTestFinished(proxy.stop);
  const { child, read, result } = runThere({ steps: [{ sleep: "1h" }] }, "--kubeconfig", proxy.kubeconfig);
  await expect.poll(() => read("events.jsonl")).toContain('"step"');
  proxy.fault = () => "reset";
  proxy.resetWatches();
  await expect.poll(() => read("events.jsonl")).toContain('"step-end"');
  proxy.fault = () => undefined;
  expect(await child).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("the API server has not answered for 30 s"),
  });
  expect(result().fidelity.notes.join()).toMatch(/could not read the nodes for 3\d s/);
});

test("a full disk loses no figure", async () => {
  const { runThere } = await site();
  const prepare = (file) => {
    mkdirSync(file("out"));
    symlinkSync("/dev/full", file("out/events.jsonl"));
  };
  const { child, result } = runThere({
    prepare,
    steps: [{ scaleGroup: { group: "web", to: 2 } }, { wait: { nodes: 2 } }],
  });
  expect(await child).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/Peak nodes +2/),
    stderr: expect.stringMatching(/events.jsonl is incomplete: ENOSPC/),
  });
  expect(result().figures.peakNodes).toBe(2);
});
