import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { autoscalerReleases } from "../../src/autoscaler/releases.js";
import { minorOf } from "../../src/base/versions.js";
import { freePort } from "../../src/testbed/run/lab/ports.js";
import { scratch } from "../support/cli.js";
import { argsIn, needEngine } from "../support/engine.js";
import { needProgram } from "../support/programs.js";
import { uniqueName } from "../support/world.js";

// The newest release is not the image's default, so a lab that ignored the choice would ask for another.
const autoscaler = minorOf(autoscalerReleases.at(-1) ?? "");
const slow = { timeout: 900_000 };
const noNetwork = "--network=none";

let program;
const engine = (...args) => execa(program, args);
const images = new Map();

beforeEach(async (context) => {
  program = await needEngine(context);
});
afterAll(async () => {
  for (const building of images.values()) await engine("rmi", await building);
});

async function build(...args) {
  const tag = `localhost/kwok-grpc-provider-test:${uniqueName()}`;
  await engine("build", ...argsIn("TEST_BUILD_ARGS"), ...args, "--tag", tag, ".");
  return tag;
}

function buildOnce(...args) {
  if (!images.has(args.join())) images.set(args.join(), build(...args));
  return images.get(args.join());
}

const providerImage = () => buildOnce();
const labImage = () => buildOnce("--target=lab", `--build-arg=AUTOSCALER=${autoscaler}`);

/** Starts a container, which is removed after the test, and waits until it has printed `readyText`. */
async function startContainer(args, readyText) {
  const name = `kwok-grpc-provider-test-${uniqueName()}`;
  onTestFinished(async () => {
    await execa(program, ["rm", "--force", name], { reject: false });
  });
  await engine("run", "--detach", `--name=${name}`, ...args);
  const log = async () => (await execa(program, ["logs", name], { all: true })).all;
  await expect.poll(log, { timeout: 120_000, interval: 1000 }).toContain(readyText);
  return {
    name,
    log,
    exec: async (...command) => (await engine("exec", name, ...command)).stdout,
    async stop() {
      await engine("stop", "--time=60", name);
      return Number((await engine("wait", name)).stdout);
    },
  };
}

async function startLab(engineArgs, command: string[] = []) {
  const lab = await startContainer(["--init", ...engineArgs, await labImage(), ...command], "Ctrl-C");
  const kubeconfig = scratch()("kubeconfig");
  writeFileSync(kubeconfig, await lab.exec("kwok-grpc-provider", "lab", "kubeconfig"));
  return { ...lab, kubeconfig };
}

test(
  "the lab image runs a scenario offline, as any user, with the autoscaler that it was built with",
  slow,
  async () => {
    const image = await labImage();
    const data = scratch({ "scenario.yaml": readFileSync("examples/scenarios/smoke.yaml") });
    chmodSync(data(), 0o777);
    const run = (...args) =>
      engine("run", "--rm", "--init", noNetwork, "--user=12345", `--volume=${data()}:/data`, ...args);
    // Only the container's user can remove what it wrote.
    onTestFinished(async () => {
      await run("--entrypoint=rm", image, "-rf", "results");
    });
    const { stderr } = await run(image, "run", "scenario.yaml", "--out", "results");
    expect(stderr).not.toContain("warning");
    const { outcome, versions } = JSON.parse(readFileSync(data("results/result.json"), "utf8"));
    expect([outcome, minorOf(versions.autoscaler)]).toEqual(["passed", autoscaler]);
  },
);

test("the lab image starts a lab offline, and each line that it prints works inside it", slow, async () => {
  const lab = await startLab([noNetwork]);
  const printed = await lab.log();
  expect(printed).toContain(`Autoscaler ${autoscaler}.`);
  const [load, groups, nodes] = printed.match(/^ {2}(kwok-grpc-provider|kubectl) .*/gm) ?? [];
  await lab.exec("sh", "-c", load);
  await expect.poll(lab.log, { interval: 1000 }).toContain("pods: 0 of 20 pending");
  expect(await lab.exec("sh", "-c", groups)).toContain("general");
  expect(await lab.exec("sh", "-c", nodes)).toMatch(/ Ready /);
  expect(await lab.stop()).toBe(0);
});

test("a port published on loopback gives the machine's own kubectl the lab", slow, async (context) => {
  const kubectl = needProgram(context, "kubectl");
  const port = await freePort();
  const lab = await startLab(
    ["--network=bridge", `--publish=127.0.0.1:${port}:${port}`],
    ["lab", "up", `--apiserver-arg=--secure-port=${port}`, "--apiserver-arg=--bind-address=0.0.0.0"],
  );
  await lab.exec("sh", "-c", /Paste this line.*\n(.*)/.exec(await lab.log())?.[1] ?? "false");
  const getNodes = (...args) =>
    execa(kubectl, ["--kubeconfig", lab.kubeconfig, "--cache-dir=", ...args, "get", "nodes"], {
      reject: false,
    });
  await expect.poll(async () => (await getNodes()).stdout, { interval: 1000 }).toMatch(/ Ready /);
  expect((await getNodes("--token=stranger")).stderr).toContain("You must be logged in");
  expect((await engine("port", lab.name)).stdout).toBe(`${port}/tcp -> 127.0.0.1:${port}`);
});

test("the provider image serves without root or a writable disk, and stops cleanly", slow, async () => {
  const image = await providerImage();
  const lab = await startLab([noNetwork], ["lab", "up", "--no-autoscaler"]);
  const provider = await startContainer(
    [
      `--network=container:${lab.name}`,
      "--read-only",
      "--cap-drop=ALL",
      `--volume=${lab.kubeconfig}:/kubeconfig:ro`,
      image,
      "serve",
      "--kubeconfig=/kubeconfig",
      "--name=image",
    ],
    "serving",
  );
  expect(await provider.exec("id", "-u")).toBe("1000");
  await provider.exec("node", "/app/dist/cli/main.js", "scale", "general", "2");
  const kubeconfig = await lab.exec("kwok-grpc-provider", "lab", "kubeconfig", "--path");
  const selector = "--selector=kwok-grpc-provider/owner=image";
  const nodes = () => lab.exec("kubectl", "--kubeconfig", kubeconfig, "get", "nodes", selector);
  await expect.poll(async () => (await nodes()).match(/ Ready /g), { interval: 1000 }).toHaveLength(2);
  expect(await provider.stop()).toBe(0);
});
