import { existsSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/cli.js";
import { buildWithoutEngine, installPackage } from "../support/package.js";
import { createWorld } from "../support/world.js";

const slow = { timeout: 300_000 };

async function expectToServe(command, args) {
  const world = await createWorld();
  const address = `unix://${scratch()("p.sock")}`;
  const child = execa(command, [...args, "serve", ...world.flags, `--listen=${address}`], {
    reject: false,
    cwd: "/",
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect
    .poll(
      async () =>
        (await execa(command, [...args, "scale", "web", "2", "--address", address], { reject: false }))
          .exitCode,
    )
    .toBe(0);
  await expect.poll(() => world.nodes()).toHaveLength(2);
  child.kill();
  expect((await child).exitCode).toBe(0);
}

test(
  "the Dockerfile's steps, carried out without an engine, give an entry point that serves",
  slow,
  async () => {
    const { root, entryPoint } = await buildWithoutEngine("provider");
    expect(
      ["typescript", "vitest", "yaml"].map((name) => existsSync(root(`app/node_modules/${name}`))),
    ).toEqual([false, false, true]);
    await expectToServe(entryPoint[0], entryPoint.slice(1));
  },
);

test.each(["tarball", "git URL"])(
  "the %s installs outside the checkout and runs serve and lab up",
  slow,
  async (form) => {
    const { project, command } = await installPackage(form);
    expect(existsSync(project("node_modules/kwok-grpc-provider/LICENSE"))).toBe(true);
    expect(existsSync(project("node_modules/typescript"))).toBe(false);
    await expectToServe(command, []);

    const lab = (verb) =>
      execa(command, ["lab", verb, "packed"], {
        cwd: "/",
        env: { XDG_STATE_HOME: project("state"), CLUSTER_AUTOSCALER: "" },
        reject: false,
      });
    onTestFinished(async () => {
      await lab("down");
    });
    expect(await lab("up")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('Lab "packed" is up'),
    });
  },
);
