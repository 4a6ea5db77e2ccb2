import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import https from "node:https";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { identify, isAlive } from "../../../../src/base/process-id.js";
import { createKubeClient } from "../../../../src/kube/direct-client.js";
import { listAll } from "../../../../src/kube/list.js";
import { isReady } from "../../../../src/kube/node.js";
import { findControlPlane } from "../../../../src/testbed/run/install/control-plane.js";
import { freePort } from "../../../../src/testbed/run/lab/ports.js";
import { settings, template, yamlOf } from "../../../support/builders.js";
import { cli, cliJson, scratch } from "../../../support/cli.js";
import { needKwok } from "../../../support/lab.js";
import { markSlow } from "../../../support/slow.js";

markSlow(/two labs/);

function labHome(env = {}) {
  const file = scratch();
  const options = { env: { XDG_STATE_HOME: file(), ...env } };
  const list = () => cliJson(["lab", "list"], options);
  onTestFinished(async () => {
    for (const { name } of await list()) await cli(["lab", "down", name], options);
  });
  const record = (name) => JSON.parse(readFileSync(file(`kwok-grpc-provider/labs/${name}/lab.json`), "utf8"));
  async function nodes(name) {
    const client = createKubeClient({ kubeconfig: record(name).info.kubeconfig });
    return listAll<any>(client, "/api/v1/nodes").finally(() => client.close());
  }
  return { file, list, record, nodes, lab: (...args) => cli(["lab", ...args], options) };
}

const survivors = async ({ processes }) => (await Promise.all(processes.map(isAlive))).filter(Boolean);

/** An environment that has the control plane on PATH, and neither kwok nor an autoscaler. */
async function bareEnvironment(...extraPath) {
  const { etcd, "kube-apiserver": apiServer } = await findControlPlane({ progress: console.error });
  return { PATH: [...extraPath, dirname(etcd), dirname(apiServer)].join(":"), XDG_CACHE_HOME: scratch()() };
}

test("--no-autoscaler leaves out the one in CLUSTER_AUTOSCALER, and the kubeconfig follows --secure-port, also when the lab is resumed", async () => {
  const { lab, nodes, record } = labHome({ CLUSTER_AUTOSCALER: "/bin/false" });
  const port = await freePort();
  expect(await lab("up", "own", "--no-autoscaler", "--autoscaler-image=x")).toMatchObject({ exitCode: 2 });
  for (const flags of [["--no-autoscaler", `--apiserver-arg=--secure-port=${port}`], []]) {
    expect(await lab("up", "own", ...flags)).toMatchObject({ exitCode: 0 });
    expect(record("own").info.hasAutoscaler).toBe(false);
    expect((await lab("kubeconfig", "own")).stdout).toContain(`server: https://127.0.0.1:${port}\n`);
    expect(await nodes("own")).toEqual([]);
    await lab("down", "own", "--keep");
  }
});

test("offline and without kwok, npm start's lab says what it lacks, scales, refuses strangers, and leaves nothing after Ctrl-C", async () => {
  const { lab, record, nodes, file } = labHome(await bareEnvironment());
  const child = lab("up", "--autoscaler=auto");
  let printed = "";
  child.stdout.on("data", (chunk) => (printed += chunk));
  await expect.poll(() => printed).toContain("Ctrl-C");
  const running = record("default");
  for (const text of [
    running.info.kubeconfig,
    running.info.cloudConfig,
    "cluster-autoscaler --cloud-provider=externalgrpc",
    "lab install",
  ]) {
    expect(printed).toContain(text);
  }
  const [, suggestion] = /main\.js (scale .*)/.exec(printed) ?? [];
  expect((await cli(suggestion.split(" "))).exitCode).toBe(0);
  await expect.poll(async () => (await nodes("default")).filter(isReady).length).toBe(100);
  expect((await cliJson(["groups", "--address", running.info.address])).map(({ id }) => id)).toEqual([
    "general",
    "large",
    "gpu",
  ]);

  const [server] = /https:\S+/.exec(readFileSync(running.info.kubeconfig, "utf8")) ?? [];
  const ca = readFileSync(file("kwok-grpc-provider/labs/default/pki/ca.crt"));
  expect(
    await new Promise((resolve) =>
      https.get(`${server}/api/v1/nodes`, { ca }, (reply) => resolve(reply.resume().statusCode)),
    ),
  ).toBe(401);

  child.kill("SIGINT");
  const { exitCode, stderr } = await child;
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/^warning: no autoscaler runs: .*OFFLINE is set. Pass --autoscaler PATH.*$/m);
  expect(stderr).toMatch(/^warning: pods will be bound but never run: .*build it with `lab install`.$/m);
  expect(running.processes).toHaveLength(5);
  expect(await survivors(running)).toEqual([]);
  expect(existsSync(running.info.kubeconfig)).toBe(false);
});

test("two labs run side by side; one is stopped and resumed, and the other loses a component", async (context) => {
  needKwok(context);
  const { lab, list, record, nodes, file } = labHome();
  writeFileSync(
    file("groups.yaml"),
    yamlOf(settings({ partitions: ["a", "b"] }), template("web", { desired: 10 })),
  );
  const started = await Promise.all([
    lab("up", "one", "-f", file("groups.yaml"), "--scheduler-arg=--v=2"),
    lab("up", "two"),
  ]);
  expect(started).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
  await expect.poll(async () => (await nodes("one")).filter(isReady).length).toBe(10);
  expect(await list()).toMatchObject([
    { name: "one", phase: "running", health: "healthy", nodes: 10 },
    { name: "two", phase: "running", health: "healthy", nodes: 0 },
  ]);
  expect(await lab("up", "one")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("already running"),
  });
  expect((await lab("kubeconfig", "one")).stdout).toContain("current-context: one");
  expect((await lab("logs", "one", "scheduler", "--tail=1000")).stdout).toContain('--v="2"');
  expect((await lab("logs", "one", "kwok")).stdout).toMatch(/==> kwok-a <==[^]*==> kwok-b <==/);

  for (const component of ["kwok", "controller-manager"]) {
    expect((await lab("logs", "one", component, "--tail=5000")).stdout).not.toContain(
      "RequestWatchProgress is disabled",
    );
  }

  const uids = async () => (await nodes("one")).map(({ metadata }) => metadata.uid);
  const [before, stopped] = [await uids(), record("one")];
  await lab("down", "one", "--keep");
  expect(await survivors(stopped)).toEqual([]);
  expect((await list())[0]).toMatchObject({ phase: "stopped", nodes: null });
  expect((await lab("up", "one")).exitCode).toBe(0);
  expect(await uids()).toEqual(before);

  const second = record("two");
  process.kill(second.processes.at(-1).pid, "SIGKILL");
  await expect
    .poll(async () => (await list())[1])
    .toMatchObject({
      health: "unhealthy",
      problems: [expect.stringMatching(/provider was ended by SIGKILL[^]*"serving"/)],
    });
  process.kill(second.supervisor.pid, "SIGKILL");
  await lab("down", "two");
  expect(await survivors(second)).toEqual([]);
  expect(await list()).toHaveLength(1);
});

test("a component that dies at the start is reported with the end of its log", async () => {
  const { lab, record } = labHome();
  expect(await lab("up", "bad", "--apiserver-arg=--no-such-flag")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/apiserver exited with code 1[^]*unknown flag: --no-such-flag/),
  });
  expect(record("bad")).toMatchObject({ phase: "failed", processes: [] });
});

test.for(["run", "lab up"])("after SIGKILL of %s, its lab's processes and directory go", async (command) => {
  const file = scratch({ "s.yaml": yamlOf({ autoscaler: false, steps: [{ sleep: "5m" }] }) });
  mkdirSync(file("tmp"));
  const args = command === "run" ? ["run", file("s.yaml"), "--out", file("out")] : ["lab", "up"];
  const child = cli(args, { all: true, env: { TMPDIR: file("tmp"), XDG_STATE_HOME: file() } });
  let printed = "";
  child.all.on("data", (chunk) => (printed += chunk));
  await expect.poll(() => printed).toContain(command === "run" ? "sleep" : "Ctrl-C");
  const pids = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim().split(" ");
  const processes = await Promise.all(pids.map((pid) => identify(Number(pid))));
  expect(processes.length).toBeGreaterThan(5);
  child.kill("SIGKILL");
  await expect.poll(() => survivors({ processes })).toEqual([]);
  expect(readdirSync(file(command === "run" ? "tmp" : "kwok-grpc-provider/labs"))).toEqual([]);
});

test("a lab directory of the first release is listed, resumed with its flags, and removed", async () => {
  const { lab, list, record, file } = labHome();
  expect((await lab("up", "old")).exitCode).toBe(0);
  await lab("down", "old", "--keep");
  writeFileSync(file("kwok-grpc-provider/labs/old/lab.json"), readFileSync("test/fixtures/lab-v1.json"));
  expect(await list()).toMatchObject([{ name: "old", phase: "stopped" }]);
  expect((await lab("up", "old")).exitCode).toBe(0);
  expect(record("old").settings.args).toEqual({ scheduler: ["--v=2"] });
});
