import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { lastKnownPatch } from "../../src/autoscaler/releases.js";
import { minorOf } from "../../src/base/versions.js";
import { versionOf } from "../../src/testbed/run/install/control-plane.js";
import { gatherPrograms } from "../../src/testbed/run/install/programs.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { buildWithoutEngine, installPackage } from "../support/package.js";
import { autoscalerLayer, startRegistry } from "../support/registry.js";

const slow = { timeout: 400_000 };

/** No autoscaler but the one in a local registry. The control plane and kwok are on PATH, to spare their install. */
async function newcomer(context) {
  needAutoscaler(context);
  const registry = await startRegistry(context);
  const { binaries, kwok = "", autoscaler }: any = await gatherPrograms({ kwok: "find", progress() {} });
  const tag = `v${lastKnownPatch(minorOf((await versionOf(binaries["kube-apiserver"])) ?? ""))}`;
  await registry.push(tag, [autoscalerLayer(readFileSync(autoscaler.binary))]);
  const home = scratch();
  const PATH = [...[binaries.etcd, binaries["kube-apiserver"], kwok].map(dirname), process.env.PATH].join(
    ":",
  );
  return {
    registry,
    home,
    env: {
      ...registry.env,
      PATH,
      CLUSTER_AUTOSCALER: "",
      XDG_CACHE_HOME: home("cache"),
      XDG_STATE_HOME: home("state"),
    },
  };
}

const smoke = (root) => ["run", `${root}/examples/scenarios/smoke.yaml`, "--out", "r"];

test(
  "npm start gets an autoscaler and scales up for the line that it prints; then run needs no registry",
  slow,
  async (context) => {
    const { registry, home, env } = await newcomer(context);
    const child = execa("npm", ["start"], { env, all: true, reject: false, detached: true });
    context.onTestFinished(async () => {
      process.kill(-Number(child.pid), "SIGINT");
      await child;
    });
    let printed = "";
    child.all.on("data", (chunk) => (printed += chunk));
    await expect.poll(() => printed, { timeout: 120_000 }).toContain("Ctrl-C");
    await execa("sh", ["-c", /Paste this line.*\n(.*)/.exec(printed)?.[1] ?? "false"], { cwd: "/" });
    await expect
      .poll(() => printed)
      .toMatch(/pods: 20 of 20 pending[^]*pods: 0 of 20 pending; nodes: ([1-9]\d*) of \1 Ready/);
    await registry.stop();
    expect(
      await execa("node", [`${process.cwd()}/dist/cli/main.js`, ...smoke(process.cwd())], {
        env,
        cwd: home(),
        reject: false,
      }),
    ).toMatchObject({ exitCode: 0 });
  },
);

test.for(["tarball", "git URL"])(
  "installed from a %s, run gets its autoscaler and passes",
  slow,
  async (form, context) => {
    const { env } = await newcomer(context);
    const { project, command } = await installPackage(form);
    expect(
      await execa(command, smoke("node_modules/kwok-grpc-provider"), { env, cwd: project(), reject: false }),
    ).toMatchObject({ exitCode: 0 });
  },
);

test(
  "the Dockerfile's lab target, built without an engine, runs a scenario offline",
  slow,
  async (context) => {
    const { env } = await newcomer(context);
    const image = await buildWithoutEngine("lab", env);
    const [program, ...args] = image.entryPoint;
    const options = {
      env: { ...image.env, KWOK_GRPC_PROVIDER_OFFLINE: "1" },
      cwd: image.directory,
      reject: false,
    };
    expect(await execa(program, [...args, ...smoke(image.root("app"))], options)).toMatchObject({
      exitCode: 0,
    });
  },
);
