import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parseDocuments } from "../../../src/base/yaml.js";
import { withClaim } from "../../../src/testbed/sweep/claim.js";
import { openPage } from "../../support/browser.js";
import { settings, template, yamlOf } from "../../support/builders.js";
import { cli, cliJson, scratch } from "../../support/cli.js";
import { markSlow } from "../../support/slow.js";
import { createWorld } from "../../support/world.js";

markSlow(/Indexed Job/);

const files = (seeds) => ({
  "groups.yaml": yamlOf(settings(), template("web")),
  "scenario.yaml": yamlOf({
    autoscaler: false,
    provider: { files: ["groups.yaml"] },
    steps: [{ scaleGroup: { group: "web", to: 1 } }, { wait: { nodes: { min: 1 } } }],
    sweep: { seeds, span: "2s", vary: { "steps[0].scaleGroup.to": [1, 3] } },
  }),
});

test("killed and resumed, a sweep holds each run once, and it notices changed inputs", async (context) => {
  const file = scratch(files(1));
  const args = ["sweep", file("scenario.yaml"), "--out", file("out")];
  const options = { env: { TMPDIR: file() } };
  const first = cli(args, options);
  onTestFinished(() => void first.kill());
  await expect.poll(() => existsSync(file("out/runs/variant-2-seed-1")), { timeout: 120_000 }).toBe(true);
  first.kill("SIGKILL");
  expect((await first).stderr).toMatch(/^2 variants by 1 seed: 2 runs. Expected time: about/);
  const finished = readFileSync(file("out/runs/variant-1-seed-1/run.json"), "utf8");

  const second = await cli(args, options);
  expect([second.exitCode, second.stderr.match(/^starting .*/gm)]).toEqual([0, ["starting to=3, seed 1"]]);
  expect(readFileSync(file("out/runs/variant-1-seed-1/run.json"), "utf8")).toBe(finished);
  const { runs, spanSeconds } = JSON.parse(readFileSync(file("out/sweep.json"), "utf8"));
  expect(runs.map(({ figures }) => [figures.peakNodes, figures.duration])).toEqual(
    [1, 3].map((nodes) => [nodes, expect.closeTo(spanSeconds)]),
  );
  expect(spanSeconds).toBeGreaterThanOrEqual(2);
  const { page } = await openPage(context, file("out/report.html"));
  await page.click("#runs >> text=variant-2-seed-1");
  expect(await page.textContent("#variant")).toContain("Variant to=3, seed 1.");
  await page.click("text=Back to the sweep");
  expect(await page.locator("#runs a").count()).toBe(2);

  writeFileSync(file("groups.yaml"), yamlOf(settings(), template("web", { max: 9 })));
  expect(await cli(args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("differs in the file groups.yaml"),
  });
  expect(existsSync(file("out/sweep.json"))).toBe(true);
});

test("a second sweep on a directory is refused before it touches the first's plan or runs", async () => {
  const file = scratch(files(1));
  const sweep = (...flags) =>
    cli(["sweep", file("scenario.yaml"), "--out", file("out"), ...flags], { env: { TMPDIR: file() } });
  const first = sweep();
  onTestFinished(() => void first.kill("SIGKILL"));
  await expect
    .poll(() => existsSync(file("out/runs/variant-2-seed-1/events.jsonl")), { timeout: 120_000 })
    .toBe(true);
  first.kill("SIGSTOP");
  const state = () =>
    ["plan.json", "runs/variant-1-seed-1/run.json"].map((name) => readFileSync(file(`out/${name}`), "utf8"));
  const before = state();
  for (const second of [
    () => sweep("--restart", "--set", "sweep.seeds=[7]"),
    () => sweep("--restart"),
    () => cli(["sweep", "merge", file("out"), "--out", file("out")]),
  ]) {
    const { exitCode, stderr } = await second();
    expect(state()).toEqual(before);
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringContaining(`process ${first.pid} is already running`),
    ]);
  }
  first.kill("SIGCONT");
  expect([(await first).exitCode, readdirSync(file("out")).filter((name) => name.startsWith("."))]).toEqual([
    0,
    [],
  ]);
});

test("shards of one sweep can share a directory", async () => {
  const out = scratch()();
  const plan: any = { name: "same" };
  const inner = (runs) =>
    withClaim(out, { plan, runs: ["a"] }, () => withClaim(out, { plan, runs }, async () => true));
  expect(await inner(["b"])).toBe(true);
  await expect(inner(["b", "a"])).rejects.toThrow("already running this sweep");
});

test("a sweep in another container keeps its directory while it touches its claim, and loses it once it stops", async () => {
  const file = scratch();
  const work: any = { plan: {}, runs: ["a"] };
  await withClaim(file(), work, async () => {
    const [name] = readdirSync(file());
    const elsewhere = JSON.stringify({
      ...JSON.parse(readFileSync(file(name), "utf8")),
      place: "elsewhere",
      process: { pid: 7, startedAt: "" },
    });
    writeFileSync(file(name), elsewhere);
    await expect(withClaim(file(), work, async () => {})).rejects.toThrow("process 7 is already running");
    writeFileSync(file(".at-work-killed.json"), elsewhere);
  });
  expect(await withClaim(file(), work, async () => readdirSync(file()).length)).toBe(1);
});

test("the Indexed Job is accepted, and its command with each index covers the sweep", async () => {
  const [claim, job] = parseDocuments({
    name: "job",
    text: readFileSync("examples/ci/sweep-job.yaml", "utf8"),
  }) as any[];
  const { kube: client } = await createWorld({ templates: [template("web")] });
  for (const body of [claim, job]) {
    const path = `${body.kind === "Job" ? "/apis/batch" : "/api"}/v1/namespaces/default/${body.kind.toLowerCase()}s`;
    const reply = await client.json<any>("POST", `${path}?dryRun=All&fieldValidation=Strict`, { body });
    expect(reply.metadata.uid).toBeTruthy();
  }

  const file = scratch(files(1));
  const shards = await Promise.all(
    Array.from({ length: job.spec.completions }, (_, index) =>
      cli(
        job.spec.template.spec.containers[0].args.map((arg) =>
          arg.replaceAll("$(INDEX)", index).replace(/\/(scenario|results)\//, `${file()}/`),
        ),
      ),
    ),
  );
  expect(shards.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 0]);
  const directories = readdirSync(file()).filter((name) => name.startsWith("shard-"));
  expect(await cliJson(["sweep", "merge", ...directories, "--out", "all"], { cwd: file() })).toMatchObject({
    outcome: "passed",
    runs: [{ figures: { peakNodes: 1 } }, { figures: { peakNodes: 3 } }],
    notes: expect.not.arrayContaining([expect.stringMatching(/repeated|foreign|missing/)]),
  });
});
