import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { mergeSweeps } from "../../../src/api/sweep.js";
import { parseComparison } from "../../../src/testbed/input/scenario/thresholds.js";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { runsOf } from "../../../src/testbed/sweep/plan.js";
import { beginRun, endRun, writePlan } from "../../../src/testbed/sweep/store.js";
import { openPage } from "../../support/browser.js";
import { cli, scratch } from "../../support/cli.js";
import { story } from "../../support/events.js";

const hostile = '=HYPERLINK("x")|</title><img src=x onerror=alert(1)> @all `';

/** A run of one node and one pod. A node costs 0.001 a second. */
function runOf({ nodeSeconds = 100, wait = 10, seconds = 200, error = undefined as any, isBlind = false }) {
  const run = story();
  run.step(0, "load", "up");
  run.pod(0, "p");
  run.node(0, "n");
  run.bind(wait, "p", "n");
  if (isBlind) run.emit(30, "gap", { source: "nodes", reason: "reset", since: 20 });
  if (isBlind) run.emit(40, "gap-end", { source: "nodes" });
  if (nodeSeconds < seconds) run.emit(nodeSeconds, "node-gone", { name: "n" });
  if (error) run.emit(seconds, "step", { title: "wait", startsPhase: false });
  if (error) run.emit(seconds, "step-end", { error });
  if (error) run.emit(seconds, "step", { title: "end", startsPhase: false });
  return { result: run.end(seconds), events: run.events };
}

/** A sweep's directory. `variants` holds, by label, each seed's run, or null for one that is not there. */
async function sweepOf(variants, { limits = [] as string[], mark = "same" } = {}) {
  const out = scratch()();
  const lists = Object.values<any[]>(variants);
  const plan: any = {
    version: 1,
    name: hostile,
    seeds: lists[0].map((_, index) => index + 1),
    variants: Object.keys(variants).map((label) => ({
      label,
      settings: {},
      inputs: { label, "the file day.csv": mark },
    })),
    spanSeconds: 0,
    thresholds: limits.map(parseComparison),
  };
  await writePlan(out, plan);
  for (const { id, variant, seed } of runsOf(plan)) {
    if (!lists[variant][seed - 1]) continue;
    const { result, events } = runOf(lists[variant][seed - 1]);
    const directory = await beginRun(out, id);
    writeFileSync(`${directory}/events.jsonl`, events.map((event) => JSON.stringify(event)).join("\n"));
    await writeResultFiles(directory, result);
    await endRun(directory, { inputs: plan.variants[variant].inputs });
  }
  return out;
}

async function merged(...directories) {
  const out = scratch()();
  const result: any = await mergeSweeps(await Promise.all(directories), { out });
  return { ...result, out, read: (name) => readFileSync(`${out}/${name}`, "utf8") };
}

const costs = (...seconds) => seconds.map((nodeSeconds) => ({ nodeSeconds }));

test("a relative threshold is missed only when the whole interval is past it", async () => {
  const variants = {
    base: costs(100, 120, 140),
    dear: costs(110, 131, 152),
    noisy: costs(130, 110, 160),
    cheap: costs(90, 109, 131),
  };
  const {
    outcome,
    thresholds,
    variants: summed,
    read,
  } = await merged(sweepOf(variants, { limits: ["cost<=+2%"] }));
  expect(summed.map(({ figures }) => figures.cost.difference?.verdict)).toEqual([
    undefined,
    "higher",
    "no clear difference",
    "lower",
  ]);
  expect(thresholds).toMatchObject([
    { variant: 1, met: false, detail: "+9.2% (+7.1% to +11.2%)" },
    { variant: 2, met: true, detail: expect.stringContaining("reaches past the limit") },
    { variant: 3, met: true },
  ]);
  expect([outcome, read("junit.xml").match(/<failure/g)?.length]).toEqual(["missed", 1]);
});

test("one seed gives no interval, and passes no relative threshold", async () => {
  const { outcome, notes, thresholds } = await merged(
    sweepOf({ a: costs(100), b: costs(50) }, { limits: ["cost<=+2%"] }),
  );
  expect([outcome, notes[0], thresholds[0].detail]).toEqual([
    "missed",
    expect.stringContaining("One seed gives no interval"),
    "cannot be judged: one seed gives no interval",
  ]);
});

test("a failed run is listed and in no mean, and an untrusted one marks its means", async () => {
  const sweep = await merged(
    sweepOf({ a: [{}, {}, {}], b: [{ nodeSeconds: 50, error: "timed out" }, { isBlind: true }, {}] }),
  );
  expect(sweep.outcome).toBe("failed");
  expect(sweep.variants[1].figures.cost).toMatchObject({
    count: 2,
    mean: expect.closeTo(0.1),
    trusted: false,
  });
  expect(sweep.variants[0].figures.cost.trusted).toBe(true);
  expect(sweep.read("summary.md")).toMatch(
    /untrusted; no clear difference; 2 of 3 seeds[^]*variant-2-seed-1 .* failed .*timed out[^]*variant-2-seed-2 .*untrusted/,
  );
});

test("a run that ends sooner is no cheaper for it", async () => {
  const lasting = (seconds) => [1, 2].map(() => ({ seconds, nodeSeconds: Infinity }));
  const { variants, spanSeconds, notes } = await merged(sweepOf({ long: lasting(400), short: lasting(200) }));
  expect([spanSeconds, notes]).toEqual([200, [expect.stringContaining("Set sweep.span to 44")]]);
  expect(variants[1].figures.cost).toMatchObject({ trusted: false, difference: { mean: 0 } });
  expect(variants[1].figures.podWaitMean.trusted).toBe(true);
});

test("merge names missing, repeated and foreign runs", async () => {
  const [first, again, other] = await Promise.all([
    sweepOf({ a: [{}, null, null] }),
    sweepOf({ a: [{ nodeSeconds: 50 }, {}, null] }),
    sweepOf({ a: [null, null, {}] }, { mark: "edited" }),
  ]);
  const { outcome, notes, runs, variants, out } = await merged(other, first, again);
  expect([outcome, runs.map((run) => run.outcome)]).toEqual(["failed", ["passed", "passed", "missing"]]);
  expect(variants[0].figures.cost).toMatchObject({ count: 2, mean: expect.closeTo(0.1) });
  expect(notes).toEqual([
    "1 of 3 runs are missing.",
    `${other}/runs/variant-1-seed-3 is foreign, and was left out: it differs in the file day.csv.`,
    expect.stringContaining(`${again}/runs/variant-1-seed-1 is repeated`),
  ]);
  expect(await cli(["sweep", "merge", first, "--out", out])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/variant-1-seed-3 +a +missing/),
  });
  expect(await cli(["sweep", "merge", other, "--out", out])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("of another sweep"),
  });
});

test("the report plots the variants, marks the unbeaten, and links to each run; text stays text in every file", async (context) => {
  const three = (nodeSeconds, wait) =>
    [0, 3, 7].map((luck) => ({ nodeSeconds: nodeSeconds + luck, wait: wait + luck }));
  const { out, read } = await merged(
    sweepOf({ quick: three(150, 10), [hostile]: three(100, 30), beaten: three(180, 50) }),
  );
  const row = parse(read("sweep.csv"), { bom: true, columns: true }).find(
    (each: any) => each.figure === "cost" && each.reading === "lower",
  ) as any;
  expect([row.variant, Number(row.difference)]).toEqual([`'${hostile}`, expect.closeTo(-0.05)]);
  expect(read("summary.md")).toContain(`| \`\` ${hostile.replace("|", "\\|")} \`\` |`);

  const { page, problems, overlaps } = await openPage(context, `${out}/report.html`);
  expect([await page.textContent("h1"), await page.locator("img").count()]).toEqual([hostile, 0]);
  expect(await page.locator(".unbeaten title").allTextContents()).toEqual(["quick", hostile]);
  const [quick, cheap] = await page.$$eval(".variant circle", (all) =>
    all.map((each) => each.getBoundingClientRect().toJSON()),
  );
  expect([cheap.x < quick.x, cheap.y < quick.y, await overlaps("svg text")]).toEqual([true, true, []]);
  expect(await page.locator("#runs a").count()).toBe(9);
  await page.click("text=variant-2-seed-3");
  expect([await page.textContent("#summary"), problems]).toEqual([expect.stringContaining("37 s"), []]);
});

test("compare --threshold judges two single runs, and says that they are single", async () => {
  const file = scratch();
  for (const [name, nodeSeconds] of Object.entries({ a: 100, b: 110 })) {
    mkdirSync(file(name));
    await writeResultFiles(file(name), runOf({ nodeSeconds }).result);
  }
  const compare = (limit) => cli(["compare", file("a"), file("b"), "--out", file(), "--threshold", limit]);
  const [missed, met, unseen, unsigned] = await Promise.all(
    ["cost<=+5%", "podWaitMean<=+1s", "loops<=+5%", "cost<=5"].map(compare),
  );
  expect([missed.exitCode, met.exitCode, unseen.exitCode, unsigned.exitCode]).toEqual([3, 0, 3, 2]);
  expect(missed.stdout).toMatch(
    /cost is at most \+5% against the baseline: MISSED \(\+10%\)\nThese are two single runs/,
  );
});
