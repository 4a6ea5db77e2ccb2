import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { advise } from "../../../src/api/advise.js";
import { runSweep } from "../../../src/api/sweep.js";
import { flagsOf, group, modelOf, paperRun, workload } from "../../support/advice.js";
import { openPage } from "../../support/browser.js";
import { yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";

const labs = vi.hoisted(() => ({ runs: 0, onRun: () => {} }));

vi.mock("../../../src/testbed/run/install/programs.js", () => ({ gatherPrograms: async () => ({}) }));

// A search takes dozens of runs, so here they are on paper. `test/e2e/advise.test.ts` has real ones.
vi.mock("../../../src/api/run.js", () => ({
  async runLoaded(scenario, { out }) {
    labs.runs++;
    labs.onRun();
    const unneeded = flagsOf(scenario).seconds("scale-down-unneeded-time");
    const { result, events } = await paperRun(scenario, {
      spareSeconds: unneeded,
      wait: unneeded < 600 ? 100 : 10,
    });
    mkdirSync(out, { recursive: true });
    writeFileSync(`${out}/events.jsonl`, events.map((event) => JSON.stringify(event)).join("\n"));
    writeFileSync(`${out}/result.json`, JSON.stringify(result));
    return result;
  },
}));

const hostile = "<img src=x onerror=alert(1)> @all";
const usage = {
  workload: "search",
  resource: "cpu",
  points: [
    ["0s", 3],
    ["30m", 3],
  ],
};
/** Smaller requests save three of its six nodes, and only with a lower minimum. A shorter timer makes pods wait. */
function loose(extra = {}) {
  const model = {
    name: hostile,
    groups: [group("web", { min: 6 })],
    prices: { web: 1 },
    objects: [workload("search", 8, 2), workload("web", 4, 2)],
  };
  const file = scratch({
    "s.yaml": yamlOf(modelOf({ ...model, steps: [{ name: "day", usage }], ...extra })),
  });
  Object.assign(labs, { runs: 0, onRun() {} });
  return {
    file,
    run: (options = {}) =>
      advise(file("s.yaml"), { out: file("out"), jobs: 1, allow: ["requests,minimums,timers"], ...options }),
  };
}

test("it confirms what pays together, hands it over, and a second call needs no run", async (context) => {
  const { file, run } = loose();
  const advice = await run();
  const read = (name) => readFileSync(file(`out/${name}`), "utf8");
  expect(advice).toMatchObject({ version: 1, outcome: "found", saving: { seeds: 9 }, runs: labs.runs });
  expect(advice.saving!.perHour).toBeCloseTo(3);
  expect(advice.changes.map(({ id, saving }) => [id, Math.round(saving!.perHour)])).toEqual([
    ["cpu-requests-in-web", 0],
    ["web-min-1", 3],
  ]);
  expect(advice.rejected.find(({ id }) => id === "timers-5m")!.reason).toBe(
    "It makes a new pod wait 90 s longer.",
  );
  expect(JSON.parse(read("advice.json"))).toEqual(JSON.parse(JSON.stringify(advice)));
  expect(advice.files).toEqual(["groups-values.yaml", "patches/Deployment_shop_search.yaml"]);
  expect(parse(read(advice.files[1])).spec.template.spec.containers[0].resources.requests).toEqual({
    cpu: "490m",
  });
  expect(read("summary.md")).toMatch(
    /\*\*Verdict:\*\* These two changes save \\\$2,190 a month \(47\.4%, give or take 0\.1\)/,
  );
  expect([await run(), labs.runs]).toEqual([advice, advice.runs]);

  const { page, problems, barriers, overlaps } = await openPage(context, file("out/report.html"));
  await page.setViewportSize({ width: 360, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await page.textContent("h1")).toBe(`Advice for ${hostile}`);
  expect(await page.$$eval("#steps li b", (all) => all.map((each) => each.textContent))).toEqual([
    "$4,623",
    "$0 less",
    "$2,190 less",
    "$2,433",
    "$4,380",
    "$2,175",
  ]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
  expect([problems, await barriers(), await overlaps("#steps li > *")]).toEqual([[], [], []]);
});

test("Ctrl-C keeps the best so far as unconfirmed, without files to apply, and the same call goes on", async () => {
  const { file, run } = loose();
  const interrupt = new AbortController();
  const progress = (text) => text.includes(", confirm:") && interrupt.abort();
  expect(await run({ signal: interrupt.signal, progress })).toMatchObject({
    outcome: "inconclusive",
    reason: expect.stringContaining("interrupted"),
    saving: { interval: null },
    changes: { length: 2 },
    files: [],
  });
  expect(readFileSync(file("out/summary.md"), "utf8")).toContain("Unconfirmed: these two changes may save");
  expect(await run()).toMatchObject({ outcome: "found", runs: labs.runs });
});

test("where only harmful changes save it reports none, unless a threshold allows the harm", async () => {
  const allow = ["timers"];
  expect(await loose().run({ allow })).toMatchObject({
    outcome: "none",
    saving: null,
    changes: [],
    files: [],
  });
  const { file, run } = loose({ thresholds: { waitPerNewPod: { max: "+2m" } } });
  const set = ["provider.simulation.defaults.bootDelay=90s"];
  expect(await run({ allow, set })).toMatchObject({ outcome: "found", files: ["values.yaml"] });
  expect(parse(readFileSync(file("out/values.yaml"), "utf8"))).toEqual({
    extraArgs: { "scale-down-unneeded-time": "1m", "scale-down-delay-after-add": "1m" },
  });
});

test("a round can be run as a sweep of its own", async () => {
  const { run } = loose();
  const { reason } = await run({ nextRound: true });
  const [, file, out] = /the sweep (\S+)\. .* into (\S+),/.exec(reason!)!;
  expect(labs.runs).toBe(0);
  await runSweep(file, { out });
  expect([(await run({ nextRound: true })).reason, labs.runs]).toEqual([
    expect.stringContaining("02-screen"),
    1,
  ]);
});

test("a round whose run always fails is named twice, and no more", async () => {
  const { run } = loose();
  labs.onRun = () => {
    throw new Error("no lab");
  };
  for (let turn = 0; turn < 2; turn++) {
    const [, file, out] = /the sweep (\S+)\. .* into (\S+),/.exec((await run({ nextRound: true })).reason!)!;
    await runSweep(file, { out });
  }
  expect((await run({ nextRound: true })).reason).toContain("a run failed: no lab");
});

test("a dry run lists the proposals after one run, and a changed scenario is refused until --restart", async () => {
  const { file } = loose();
  const given = ["advise", file("s.yaml"), "--out", file("out"), "--dry-run"];
  expect(await command(given)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Lower the minimum of web from 6 to 1"),
  });
  expect(labs.runs).toBe(1);
  const changed = [...given, "--set", "changes.groups.web.min=5"];
  expect(await command(changed)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--restart") });
  expect(await command([...changed, "--restart"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("from 5 to 1"),
  });
});

test.each<[any, RegExp, number]>([
  [{ differences: { groups: "one is missing" } }, /No run of this scenario would be trusted/, 0],
  [{ thresholds: { podWaitMax: { max: "1s" } } }, /already misses the threshold/, 1],
])("with %j there is no advice", async (extra, reason, runs) => {
  expect([await loose(extra).run(), labs.runs]).toMatchObject([
    { outcome: "inconclusive", reason: expect.stringMatching(reason) },
    runs,
  ]);
});

test("it refuses a bad budget, and a directory with a file of the user's", async () => {
  const { file, run } = loose();
  await expect(run({ budget: "8" })).rejects.toThrow("--budget 8: write a time");
  expect(existsSync(file("out"))).toBe(false);
  writeFileSync(file("values.yaml"), "mine: true");
  await expect(run({ out: file() })).rejects.toThrow("holds values.yaml, which this program did not write");
  expect(readFileSync(file("values.yaml"), "utf8")).toBe("mine: true");
});

test("an earlier advice outlasts a dry run and a refusal, and an edited patch is never removed", async () => {
  const { file, run } = loose();
  const { files } = await run({ allow: ["requests,minimums"] });
  await run({ dryRun: true });
  await expect(run({ set: ["changes.groups.web.min=5"] })).rejects.toThrow("--restart");
  expect(["advice.json", ...files].map((name) => existsSync(file(`out/${name}`)))).toEqual([
    true,
    true,
    true,
  ]);
  writeFileSync(file(`out/${files[1]}`), "# mine\n", { flag: "a" });
  await expect(run()).rejects.toThrow("has been edited");
});
