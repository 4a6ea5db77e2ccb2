import { expect, test } from "vitest";
import { markup } from "../../../src/testbed/report/markup.js";
import { reportHtml } from "../../../src/testbed/report/run-page.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { groupFacts, names, story } from "../../support/events.js";
import { groups, largeRun } from "../../support/large-run.js";

const { result: large } = largeRun();
const open = (context, result = large) =>
  openPage(context, scratch({ "r.html": reportHtml(result) })("r.html"));
const highest = async (page, title) =>
  Number(await page.getAttribute(`[aria-label="Chart: ${title}"]`, "data-highest"));

/** The colours down the middle of the first chart, from the bottom, each once. */
const bands = (page) =>
  page.$eval("canvas", (canvas) => {
    const { data } = canvas
      .getContext("2d")
      .getImageData(Math.round(canvas.width * 0.8), 0, 1, canvas.height);
    const pixels = Array.from({ length: canvas.height }, (_, y) => data.slice(4 * y, 4 * y + 4)).reverse();
    const thick = pixels.filter((each, y) => each[3] === 255 && each.join() === pixels[y + 2]?.join());
    return [...new Set(thick.map((each) => `rgb(${each.slice(0, 3).join(", ")})`))];
  });

test("an outage says when nodes were lost, how many pods were down, until when, and where the time went", async (context) => {
  const { page, rowsOf, overlaps } = await open(context);
  expect(await page.textContent("#summary")).toContain(
    "At 10 min, 6 nodes of pool-10, pool-11, pool-12 and 3 more were lost, after notice at 8 min. 18 pods were down until 12 min. The slowest took 2 min: 40 s until the loss was noticed, 70 s until a node was asked for and 10 s to be scheduled.",
  );
  expect((await rowsOf("#outages"))[0]).toEqual([
    "8 min",
    "10 min",
    "6",
    expect.any(String),
    "18",
    "12 min",
    "2 min",
    "40 s",
    "70 s",
    "0 s",
    "10 s",
    "0 s",
  ]);
  expect(await rowsOf("#took-over")).toEqual([["pool-3", "18", "6", "10 min"]]);
  expect(await page.locator(".mark").allTextContents()).toEqual(
    expect.arrayContaining(["notice to 6 nodes", "6 nodes lost", "18 pods back"]),
  );
  // The warm-up had 150 waiting.
  expect([await highest(page, "Pods waiting for a node"), await overlaps(".mark")]).toEqual([18, []]);
  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => page.$eval("canvas", ({ clientWidth }) => clientWidth)).toBeLessThan(390);
  expect(await overlaps(".mark")).toEqual([]);
});

test("the measured time is stated and the rest shaded, and the cost is the same everywhere", async (context) => {
  const { page, rowsOf } = await open(context);
  expect(await page.textContent("h1 + p")).toBe("Measured from 5 min to 25 min, which is 20 min.");
  const opacities = await page.$$eval("canvas", (all: any[]) =>
    [0.12, 0.3].map(
      (share) =>
        all
          .at(-1)
          .getContext("2d")
          .getImageData(all[0].width * share, 11, 1, 1).data[3],
    ),
  );
  expect([opacities[0] > 100, opacities[1]]).toEqual([true, 0]);
  // 48 nodes for 1,200 s, less 6 for 110 s, at 0.001 a second.
  expect(await page.textContent("#tiles div")).toBe("Cost$56.94$171 an hour$126,144 a month, once settled");
  expect(await highest(page, "Measured cost so far")).toBeCloseTo(56.94);
  expect(await page.textContent("#tiles")).toContain("Peak pods on nodes151");
  // Pods request 36.25 nodes' worth, less 4.5 for 120 s, and the pinned one leaves 0.75 of its node.
  expect((await rowsOf("#spending")).map(([use, , cost]) => [use, cost])).toEqual([
    ["Requested by pods", "$42.96"],
    ["Idle", "$13.08"],
    ["Held by a pod that is not safe to evict", "$0.90"],
  ]);
  expect((await rowsOf("#stuck"))[0].slice(0, 5)).toEqual([
    "A pod that is not safe to evict",
    "1",
    "1",
    "$2,628",
    "n47",
  ]);
});

test("a cluster at rest is not said to have no pods", () => {
  const { summary, figures, unmeasured } = largeRun({ failsAt: 400 }).result;
  expect([figures.pods, figures.peakPods, unmeasured.podWaitMax]).toEqual([
    0,
    151,
    "no pod needed a node in that time",
  ]);
  expect(summary).toContain("No pod had to wait for a node in that time; the nodes had up to 151 pods.");
});

test("16 groups are stacked in 16 colours under a total, and choosing one shows it alone", async (context) => {
  const { page } = await open(context);
  const swatches = await page.$$eval("figure:first-child button i", (all) =>
    all.map(({ style }) => style.color),
  );
  expect([new Set(swatches).size, await highest(page, "Nodes by group")]).toEqual([16, 48]);
  expect(await bands(page)).toEqual(swatches);
  await page.click("#groups button:text-is('pool-7')");
  const chosen = await page.$eval("[aria-pressed=true] i", ({ style }) => style.color);
  expect([await bands(page), await page.textContent("#showing")]).toEqual([
    [chosen, expect.any(String)],
    expect.stringContaining("Group pool-7"),
  ]);
  await page.goBack();
  await expect.poll(() => bands(page)).toEqual(swatches);
  for (const _ of ["on", "off"]) await page.click(".legend button");
  expect(await bands(page)).toEqual(swatches);
});

test("tables start in a useful order, sort by value, align numbers, and fold the dull rows away", async (context) => {
  const { page, rowsOf } = await open(context);
  const firsts = async (id) => (await rowsOf(id)).map(([name]) => name);
  expect([(await firsts("#groups"))[0], (await firsts("#workloads")).length]).toEqual(["pool-3", 18]);
  await page.click("#groups th button:text-is('Cost')");
  expect((await firsts("#groups")).at(-1)).toBe("pool-3");
  await page.click("#groups th button:text-is('Group')");
  expect(await firsts("#groups")).toEqual(groups);
  await page.click("#happenings th button:text-is('At')");
  expect((await firsts("#happenings")).slice(0, 2)).toEqual(["12 min", "10 min 46 s"]);
  expect(await page.$eval("#groups td + td", (cell) => getComputedStyle(cell).textAlign)).toBe("right");
  expect(await page.locator("details:not([open]) summary").allTextContents()).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^1 group with no node/),
      expect.stringMatching(/^32 workloads with no wait/),
    ]),
  );
  expect(await page.getByText("Calls to the provider").isVisible()).toBe(false);
});

test("by keyboard alone, a decision is shown on the charts, which zoom, move and reset", async (context) => {
  const { page } = await open(context);
  const showing = () => page.textContent("#showing");
  await page.focus("#happenings input");
  await page.keyboard.type("BACKOFF pool-5");
  // Past the table and its four headers.
  for (const key of [...Array(6).fill("Tab"), "Enter"]) await page.keyboard.press(key);
  expect(await showing()).toBe(
    "Showing 0 s to 25 min. Group pool-5. At 10 min 46 s: pool-5 is not used for a while",
  );
  expect(await page.$eval(".mark.chosen", (mark) => mark.getBoundingClientRect().top)).toBeLessThan(400);
  await page.keyboard.press("+");
  expect(await showing()).toContain("4 min 31 s to 17 min 1 s");
  await page.keyboard.press("ArrowRight");
  expect(await showing()).toContain("7 min 39 s to 20 min 9 s");
  await page.keyboard.press("0");
  expect(await showing()).toBe("Showing 0 s to 25 min.");
  for (const key of ["Shift+Tab", "Enter"]) await page.keyboard.press(key);
  expect(await page.textContent(":focus")).toBe("10 min 46 s");
});

test("dragging zooms all charts, and a button resets them", async (context) => {
  const { page, problems } = await open(context);
  const area = page.locator(".u-over").first();
  await area.scrollIntoViewIfNeeded();
  const { x, y, width } = (await area.boundingBox())!;
  await page.mouse.move(x + width * 0.01, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.1, y + 50, { steps: 5 });
  await page.mouse.up();
  await expect.poll(() => page.textContent("#showing")).toMatch(/Showing 1\d s to 2 min [23]\d s/);
  expect(await highest(page, "Pods waiting for a node")).toBe(150);
  await page.click("[data-action=reset]");
  expect([await page.textContent("#showing"), problems]).toEqual(["Showing 0 s to 25 min.", []]);
});

test("the filter takes several words, says when nothing matches, and survives Back", async (context) => {
  const { page, rowsOf } = await open(context);
  await page.fill("input", "nodes nowhere");
  expect(await page.textContent("#matches")).toContain("Nothing matches");
  await page.selectOption("select", "scale-up");
  await page.fill("input", "nodes  POOL-3");
  await page.goto("about:blank");
  await page.goBack();
  expect([
    await page.inputValue("input"),
    await page.inputValue("select"),
    (await rowsOf("#happenings")).length,
  ]).toEqual(["nodes  POOL-3", "scale-up", 2]);
});

test("doubts come as one note with one piece of advice", async (context) => {
  const { page } = await open(context, largeRun({ stalls: true }).result);
  expect(await page.locator("#cautions > p").allTextContents()).toEqual([
    "Every figure may be wrong. The scheduler stood still for 60 s, from 5 min 40 s. The report lists 1 more doubt. Run it again, undisturbed.",
  ]);
  expect(await page.textContent("#outages")).toContain("may be wrong");
  expect([await page.locator("#doubts li").count(), await page.textContent("#tiles div")]).toEqual([
    2,
    expect.stringContaining("may be wrong"),
  ]);
});

test("a template escapes text once, however deep, and replaces what XML cannot hold", () => {
  const items = ["<&>", "\0\x1b\ud800\uffff", "\t🙂\n", 0].map((text) => markup`<li>${text}</li>`);
  expect(markup`<ul id="${`"'`}">${[items, false, undefined, "<br>"]}</ul>`.toString()).toBe(
    '<ul id="&#34;&#39;"><li>&#60;&#38;&#62;</li><li>????</li><li>\t🙂\n</li><li>0</li>&#60;br&#62;</ul>',
  );
});

test("users' text stays text, and a long list keeps its trouble", async (context) => {
  const hostile = "</script><img src=x onerror=alert(1)>\"'";
  const run = story({ name: hostile, variant: hostile, groups: [groupFacts(hostile)] });
  run.step(0, hostile, "up");
  run.node(1, "n", { group: hostile });
  for (const [index, message] of names(hostile, 5000).entries())
    run.emit(index, "decision", {
      channel: "log",
      kind: index === 4999 ? "backoff" : "scale-up",
      group: hostile,
      reason: "r",
      message,
    });
  const { page, problems, rowsOf } = await open(context, run.end(5000));
  await page.selectOption("select", "backoff");
  await page.click("#happenings tr:not([hidden]) .show");
  expect([await page.locator("img").count(), await page.textContent("h1"), problems]).toEqual([
    0,
    hostile,
    [],
  ]);
  expect([(await rowsOf("#happenings")).length, await page.textContent("#showing")]).toEqual([
    1,
    expect.stringContaining(`Group ${hostile}.`),
  ]);
});

test("the page says why pods were left waiting, and the filter finds a workload that a row does not name", async (context) => {
  const run = story();
  for (const workload of names("app-", 9)) {
    run.pod(1, `default/${workload}`, { workload, requests: { cpu: 9 } } as any);
    run.emit(2, "decision", {
      channel: "event",
      kind: "scale-up",
      group: "web",
      subject: `pod/default/${workload}`,
      reason: "r",
      message: "m",
    });
  }
  const { page, rowsOf } = await open(context, run.end(60));
  expect((await rowsOf("#waiting"))[8]).toEqual([
    "default/app-8",
    "1",
    expect.stringContaining("fits no group"),
  ]);
  await page.fill("input", "app-7");
  expect(await rowsOf("#happenings")).toHaveLength(1);
});

test("with a group chosen, the marks are its own, and the filter finds its losses and failed launches", async (context) => {
  const faults = ["pool-10", "pool-5"].map((group, index) => ({
    at: 900 + 200 * index,
    label: "failed launches: 4",
    group,
  }));
  const { page, rowsOf } = await open(context, { ...large, faults });
  const marks = () => page.locator(".mark:not(.phase)").allTextContents();
  expect(await marks()).not.toContain("pool-10: 1 node lost");
  await page.click(".legend button:has-text('pool-10')");
  expect((await marks()).sort()).toEqual([
    "pool-10 +3",
    "pool-10 failed launches: 4",
    "pool-10: 1 node lost",
    "pool-10: notice to 1 node",
  ]);
  await page.fill("input", "pool-10");
  expect((await rowsOf("#happenings")).map((row) => row[3])).toEqual(
    expect.arrayContaining(["1 node lost", "failed launches: 4"]),
  );
  await page.click(".legend button:has-text('pool-3')");
  expect(await page.locator(".mark.own").allTextContents()).toContainEqual(
    expect.stringMatching(/^pool-3 \+/),
  );
});

test("Back undoes one zoom at a time", async (context) => {
  const { page } = await open(context);
  const showing = () => page.textContent("#showing");
  await page.click("[data-action=in]");
  const once = await showing();
  await page.click("[data-action=in]");
  for (const before of [once, "Showing 0 s to 25 min."]) {
    await page.goBack();
    await expect.poll(showing).toBe(before);
  }
});

test("at 375 px a table keeps its first column in view, and the toolbar covers no chart", async (context) => {
  const { page, overlaps } = await open(context);
  await page.setViewportSize({ width: 375, height: 700 });
  const left = () => page.$eval("#groups td", (cell) => cell.getBoundingClientRect().left);
  const before = await left();
  expect(await page.$eval("#groups .table", (table) => (table.scrollBy(200, 0), table.scrollLeft))).toBe(200);
  expect(await left()).toBe(before);
  await page.$eval("figure:nth-child(2)", (figure) => figure.scrollIntoView());
  expect(await overlaps("#toolbar, figure")).toEqual([]);
});
