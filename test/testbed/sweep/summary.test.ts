import { mkdirSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { hostile, merged, runOf, sweepOf } from "../../support/sweeps.js";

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
    /variant-2-seed-1 .* failed .*timed out[^]*variant-2-seed-2 .*untrusted[^]*untrusted; no clear difference; 2 of 3 seeds/,
  );
});

test("a run that ends sooner is no cheaper for it", async () => {
  const lasting = (seconds) => [1, 2].map(() => ({ seconds, nodeSeconds: Infinity }));
  const { variants, spanSeconds, notes } = await merged(sweepOf({ long: lasting(400), short: lasting(200) }));
  expect([spanSeconds, notes]).toEqual([200, [expect.stringContaining("a span of 44")]]);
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
    "1 of 3 runs is missing.",
    `${other}/runs/variant-1-seed-3 is foreign, and was left out: it differs in the file day.csv.`,
    expect.stringContaining(`${again}/runs/variant-1-seed-1 is repeated`),
  ]);
  expect(await command(["sweep", "merge", first, "--out", out])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/variant-1-seed-3 +a +missing/),
  });
  expect(await command(["sweep", "merge", other, "--out", out])).toMatchObject({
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
  const compare = (limit) =>
    command(["compare", file("a"), file("b"), "--out", file(), "--threshold", limit]);
  const [missed, met, unseen, unsigned] = await Promise.all(
    ["cost<=+5%", "podWaitMean<=+1s", "loops<=+5%", "cost<=5"].map(compare),
  );
  expect([missed.exitCode, met.exitCode, unseen.exitCode, unsigned.exitCode]).toEqual([3, 0, 3, 2]);
  expect(missed.stdout).toMatch(
    /^Verdict: Missed: cost at most \+5% against the baseline. Seen: \+10%[^]*These are two single runs/,
  );
});

test("compare with a failed run exits with 1, also without a threshold", async () => {
  const file = scratch();
  for (const [name, error] of Object.entries({ a: undefined, b: "timed out" })) {
    mkdirSync(file(name));
    await writeResultFiles(file(name), runOf({ error }).result);
  }
  for (const flags of [[], ["--no-strict"]])
    expect((await command(["compare", file("a"), file("b"), "--out", file(), ...flags])).exitCode).toBe(1);
});
