import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/cli.js";
import { buildWithoutEngine, installPackage } from "../support/package.js";
import { createWorld } from "../support/world.js";
import { markSlow } from "../support/slow.js";

markSlow();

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

/** The pages' scripts come from the build, as neither their source nor uPlot is installed. */
async function expectToWritePages(command, args) {
  const out = scratch();
  const result = resolve("test/fixtures/afc1048/run/result.json");
  await execa(command, [...args, "compare", result, result, "--out", out()], { cwd: "/" });
  expect(readFileSync(out("compare.html"), "utf8")).toContain(
    readFileSync("dist/testbed/browser/page-with-charts.js", "utf8"),
  );
}

test(
  "the Dockerfile's steps, carried out without an engine, give an entry point that serves and writes pages",
  slow,
  async () => {
    const { root, entryPoint } = await buildWithoutEngine("provider");
    expect(
      ["typescript", "vitest", "esbuild", "uplot", "yaml"].map((name) =>
        existsSync(root(`app/node_modules/${name}`)),
      ),
    ).toEqual([false, false, false, false, true]);
    await expectToServe(entryPoint[0], entryPoint.slice(1));
    await expectToWritePages(entryPoint[0], entryPoint.slice(1));
  },
);

test.each(["tarball", "git URL"])(
  "the %s installs outside the checkout and runs serve, compare and lab up",
  slow,
  async (form) => {
    const { project, command } = await installPackage(form);
    expect(existsSync(project("node_modules/kwok-grpc-provider/LICENSE"))).toBe(true);
    expect(existsSync(project("node_modules/typescript"))).toBe(false);
    await expectToServe(command, []);
    await expectToWritePages(command, []);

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

test(
  "a TypeScript file outside the checkout type-checks against the package, and runs a lab and a scenario in silence",
  slow,
  async () => {
    const { project } = await installPackage("tarball");
    writeFileSync(
      project("s.yaml"),
      "{autoscaler: false, steps: [{scaleGroup: {group: general, to: 2}}, {wait: {nodes: 2}}]}",
    );
    writeFileSync(
      project("use.ts"),
      `import { KwokProviderError, runScenario, startLab, startProvider } from "kwok-grpc-provider";
import type { Result, RunEvent, ScenarioFile } from "kwok-grpc-provider";
// @ts-expect-error the types are real
const wrong: ScenarioFile = { steps: [{ sleeep: "1s" }] };
const events: RunEvent[] = [];
const lab = await startLab({ autoscaler: false });
const provider = await startProvider({ kubeconfig: lab.kubeconfig, name: "second", listen: "127.0.0.1:0" });
const result: Result = await runScenario("s.yaml", { out: "r", kubeconfig: lab.kubeconfig, address: lab.address, onEvent: (event) => events.push(event) });
const handlers = ["SIGINT", "SIGTERM", "SIGHUP"].map((name) => process.listenerCount(name));
await provider.stop();
await lab.stop();
const error = await runScenario("none.yaml").catch((thrown: unknown) => thrown instanceof KwokProviderError && thrown.code);
console.log(JSON.stringify([result.outcome, result.figures.peakNodes, events.at(-1)?.type, handlers, error]));`,
    );
    const types = ["--types", "node", "--typeRoots", resolve("node_modules/@types")];
    await execa(
      resolve("node_modules/.bin/tsc"),
      ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023", ...types, "use.ts"],
      { cwd: project() },
    );
    expect(
      await execa("node", ["use.js"], { cwd: project(), env: { CLUSTER_AUTOSCALER: "" } }),
    ).toMatchObject({ stdout: '["passed",2,"end",[0,0,0],"input"]', stderr: "" });
  },
);
