import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { names } from "../../support/events.js";
import { openInFirefox } from "../../support/firefox.js";
import { largeRun } from "../../support/large-run.js";
import { sweepOf } from "../../support/sweeps.js";

const limit = (max) => [{ scope: "workloads.app-30", figure: "recoveryTime", max }];
const settings = (value) => Object.fromEntries(names("groups.pool.setting", 295).map((key) => [key, value]));
const seeds = (options, spread = 10) =>
  [0, 1, 2].map((seed) => largeRun({ ...options, spareUntil: (options.spareUntil ?? 1500) - seed * spread }));

async function directoryOf(options) {
  const out = scratch()();
  await writeResultFiles(out, largeRun(options).result);
  return out;
}
const run = (options) => async () => ({ file: `${await directoryOf(options)}/report.html` });
const comparison =
  (b, ...flags) =>
  async () => {
    const out = scratch()();
    const sides = [
      await directoryOf({ settings: settings("a") }),
      await directoryOf({ settings: settings("b"), ...b }),
    ];
    return {
      file: `${out}/compare.html`,
      told: [(await command(["compare", ...sides, "--out", out, ...flags])).stdout],
    };
  };
const sweep =
  (variants, ...limits) =>
  async () => {
    const out = scratch()();
    const { stdout } = await command(["sweep", "merge", await sweepOf(variants(), { limits }), "--out", out]);
    return {
      file: `${out}/report.html`,
      told: [stdout, readFileSync(`${out}/summary.md`, "utf8").replaceAll("\\$", "$")],
    };
  };
const lean = { spareUntil: 800, downFor: 150 };

const pages: Record<string, [make: () => Promise<{ file: string; told?: string[] }>, verdict: RegExp]> = {
  "a run that passed": [run({ thresholds: limit(200) }), /^Passed$/],
  "a run that missed": [
    run({ thresholds: limit(60) }),
    /Missed: recovery time of the workload app-30 at most 60 s. Seen: 2 min\./,
  ],
  "a run that failed": [run({ failsAt: 312 }), /^Failed The step "steady" failed: timed out/],
  "an inconclusive run": [
    run({ thresholds: limit(200), stalls: true }),
    /Inconclusive: recovery time.*untrusted/,
  ],
  "a sweep with a cheaper variant": [
    sweep(() => ({ stock: seeds({}), lean: seeds(lean, 20) })),
    /lean costs 1.6% less.*Pods fare worse, with a rise in recovery time from 2 min to 2 min 30 s.*Over 3 seeds.*more than luck/,
  ],
  "a sweep that missed": [
    sweep(() => ({ stock: seeds({}), lean: seeds(lean) }), "recoveryTime<=+10s"),
    /No variant is clearly better.*lean costs.*less.*, but misses a threshold.*Missed: recovery time at most \+10 s/,
  ],
  "an inconclusive sweep of one seed": [
    sweep(() => ({ stock: [largeRun()], lean: [largeRun(lean)] }), "cost<=+1%"),
    /^Inconclusive.*lean may cost 1.5% less.*With one seed, any of this may be luck/,
  ],
  "a sweep that failed": [
    sweep(() => ({ stock: seeds({}), lean: seeds({ failsAt: 312 }) })),
    /^Failed No conclusion, as runs of lean failed/,
  ],
  "an incomplete sweep": [
    sweep(() => ({ stock: seeds({}), lean: [largeRun(lean), null, null] })),
    /^Incomplete No conclusion/,
  ],
  "a comparison that missed": [
    comparison(lean, "--threshold", "recoveryTime<=+10%"),
    /Missed: recovery time at most \+10% against the baseline. Seen: \+25%.*B costs 1.5% less.*saves \$2,628 a month.*Pods fare worse/,
  ],
  "a comparison with a failed run": [
    comparison({ failsAt: 312 }),
    /^Failed B failed, so the runs are not compared[^%]*$/,
  ],
  "an inconclusive comparison": [
    comparison({ ...lean, stalls: true }, "--threshold", "cost<=+5%"),
    /^Inconclusive.*B may cost 1.5% less/,
  ],
};

test.for(Object.entries(pages))(
  "%s opens with its verdict, reads well, and is accessible in light, dark, narrow and print",
  async ([, [make, verdict]], context) => {
    const { file, told = [] } = await make();
    const { page, problems, barriers } = await openPage(context, file);
    const said = await page.locator("#verdict p").allTextContents();
    expect(said.join(" ")).toMatch(verdict);
    expect((await page.locator("#verdict").boundingBox())?.y).toBeLessThan(120);
    for (const text of told) for (const sentence of said.slice(1)) expect(text).toContain(sentence);
    const prose = await page
      .locator("main :is(p, li, h2, h3, summary, th, dt):not(.controls)")
      .allTextContents();
    expect(
      prose.filter((text) =>
        /`|(?<![\d.,])\b1 [a-z]{3,}s\b|\b(?!gRPC)[a-z]+[A-Z]\w*|undefined|NaN/.test(
          text.replaceAll(/\S*kgp-\w+/g, ""),
        ),
      ),
    ).toEqual([]);
    expect(await barriers()).toEqual([]);

    const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 390, height: 800 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect([await background(), await barriers()]).toEqual(["rgb(20, 23, 28)", []]);

    await page.setViewportSize({ width: 700, height: 1000 });
    await page.emulateMedia({ media: "print" });
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    const cut = await page.$$eval(".table, figure > div, details:not([open])", (all) =>
      all
        .filter(
          (each) =>
            each.matches("details") ||
            each.scrollWidth > each.clientWidth + 1 ||
            each.scrollHeight > each.clientHeight + 1,
        )
        .map(({ ariaLabel }) => ariaLabel),
    );
    expect([cut, await background(), problems]).toEqual([[], "rgb(255, 255, 255)", []]);
  },
);

test.for(["a run that missed", "a sweep that missed", "a comparison that missed"])(
  "%s loads in Firefox",
  async (name, context) => {
    const { page, problems } = await openInFirefox(context, (await pages[name][0]()).file);
    await expect.poll(async () => (await page.$$("canvas, svg")).length).toBeGreaterThan(0);
    expect([(await page.$$("th button")).length > 5, problems]).toEqual([true, []]);
  },
);

test("only a page with charts carries uPlot, and then with its licence", async () => {
  const licence = readFileSync("node_modules/uplot/LICENSE", "utf8");
  const held = async (name) => {
    const text = readFileSync((await pages[name][0]()).file, "utf8");
    return [text.includes("u-over"), text.includes(licence)];
  };
  expect(await held("a run that passed")).toEqual([true, true]);
  expect(await held("an incomplete sweep")).toEqual([false, false]);
});

test("a comparison has its figures before 295 folded settings, and gives a failed run no percentage", async (context) => {
  const { page, rowsOf } = await openPage(context, (await comparison({ failsAt: 312 })()).file);
  expect((await page.locator("#figures").boundingBox())?.y).toBeLessThan(500);
  expect((await rowsOf("#figures"))[0]).toEqual(["Cost", "$56.94", "$0.58", "-", "-", "untrusted"]);
  expect([await page.textContent("#settings summary"), await page.isVisible("#settings table")]).toEqual([
    "295 settings that differ",
    false,
  ]);
});

test("a result of the first release can be compared", async (context) => {
  const out = await directoryOf({ autoscalerFlags: ["--expander=price"] });
  await command(["compare", "test/fixtures/result-v1.json", out, "--out", out]);
  const { page, problems, rowsOf } = await openPage(context, `${out}/compare.html`);
  expect(await rowsOf("#settings")).toContainEqual(["--expander", expect.any(String), "price"]);
  expect([await page.textContent("#verdict"), problems]).toEqual([expect.stringContaining("an hour"), []]);
});
