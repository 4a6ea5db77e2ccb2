import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/cli.js";
import { createWorld } from "../support/world.js";

// `npm ci` has filled npm's cache, so nothing here needs the network.
const offline = { npm_config_offline: "true", npm_config_audit: "false" };
const slow = { timeout: 300_000 };

async function copyOfCheckout() {
  const file = scratch();
  const { stdout } = await execa("git", ["ls-files", "--cached", "--others", "--exclude-standard"]);
  for (const path of stdout.split("\n").filter(existsSync)) cpSync(path, file(path));
  return file;
}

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
    const context = await copyOfCheckout();
    const stages: string[] = [];
    let entryPoint: string[] = [];
    for (const [, instruction, rest] of readFileSync("Dockerfile", "utf8").matchAll(/^([A-Z]+) (.*)$/gm)) {
      const app = stages.at(-1) ?? "";
      if (instruction === "FROM") stages.push(scratch()());
      if (instruction === "RUN") await execa("sh", ["-c", rest], { cwd: app, env: offline });
      if (instruction === "ENTRYPOINT") entryPoint = JSON.parse(rest.replaceAll("/app", app));
      if (instruction !== "COPY") continue;
      const words = rest.replaceAll("/app/", "").split(" ");
      const from = words[0] === "--from=build" ? (words.shift(), stages[0]) : context();
      const target = words.pop() ?? "";
      for (const source of words)
        cpSync(join(from, source), join(app, target === "./" ? source : target), { recursive: true });
    }
    expect(
      ["typescript", "vitest", "yaml"].map((name) => existsSync(join(stages[1], "node_modules", name))),
    ).toEqual([false, false, true]);
    await expectToServe(entryPoint[0], entryPoint.slice(1));
  },
);

test.each(["tarball", "git URL"])(
  "the %s installs outside the checkout and runs serve and lab up",
  slow,
  async (form) => {
    const source = await copyOfCheckout();
    let spec = `git+file://${source()}`;
    if (form === "tarball") {
      await execa("npm", ["ci"], { cwd: source(), env: offline });
      spec = source(
        (await execa("npm", ["pack", "--silent"], { cwd: source(), env: offline })).stdout.split("\n").at(-1),
      );
    } else {
      await execa(
        "sh",
        [
          "-c",
          "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test",
        ],
        { cwd: source() },
      );
    }
    const project = scratch({ "package.json": "{}" });
    // Our lock file pins the dependencies to the versions that are in the cache.
    const lock = JSON.parse(readFileSync("package-lock.json", "utf8"));
    writeFileSync(
      project("package-lock.json"),
      JSON.stringify({ ...lock, packages: { ...lock.packages, "": {} } }),
    );
    await execa("npm", ["install", spec], { cwd: project(), env: offline });
    const command = project("node_modules/.bin/kwok-grpc-provider");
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
