import { expect, test } from "vitest";
import { comparisonHtml } from "../../../src/testbed/report/comparison.js";
import { readResult } from "../../../src/testbed/report/files.js";
import { reportHtml } from "../../../src/testbed/report/run-page.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { groupFacts, story } from "../../support/events.js";

const hostile = "</script><img src=x onerror=alert(1)>";

function busyRun(flags) {
  const run = story({
    name: hostile,
    groups: [groupFacts("web"), groupFacts(hostile)],
    autoscalerFlags: flags,
  });
  run.step(0, hostile, "up");
  for (let index = 0; index < 60; index++) {
    const group = index % 2 ? "web" : hostile;
    run.pod(index, `p${index}`);
    run.node(index + 0.5, `n${index}`, { group });
    run.bind(index + 0.6, `p${index}`, `n${index}`);
    const kind = index % 20 === 7 ? "backoff" : "scale-up";
    run.emit(index + 0.7, "decision", {
      channel: "log",
      kind,
      group,
      count: index,
      reason: "r",
      message: `decision ${index}.`,
    });
  }
  return run.end(70);
}

test("the report draws its charts, keeps labels apart and text as text, and filters its list", async (context) => {
  const { page, problems, overlaps } = await openPage(
    context,
    scratch({ "r.html": reportHtml(busyRun([])) })("r.html"),
  );
  expect([
    await page.locator("canvas").count(),
    await page.locator("img").count(),
    await page.textContent("h1"),
  ]).toEqual([5, 0, hostile]);
  expect(await page.textContent("#summary")).toContain("60 pods waited");
  for (const width of [1300, 500]) {
    await page.setViewportSize({ width, height: 900 });
    await expect.poll(() => page.locator(".mark").count()).toBeGreaterThan(2);
    expect(await overlaps(".mark")).toEqual([]);
  }
  const shown = () => page.locator("#happenings tbody tr:visible").count();
  expect(await shown()).toBe(61);
  await page.selectOption("select", "backoff");
  expect(await shown()).toBe(3);
  await page.fill("input", "DECISION 27.");
  expect(await shown()).toBe(1);
  expect(problems).toEqual([]);
});

test("the comparison shows the flags that differ, also against a result of the first release", async (context) => {
  const file = scratch({
    "new.html": comparisonHtml(busyRun(["--v=2", "--expander=price"]), busyRun(["--v=2"])),
    "old.html": comparisonHtml(await readResult("test/fixtures/result-v1.json"), busyRun([])),
  });
  const { page, problems, overlaps } = await openPage(context, file("new.html"));
  expect(await page.locator("#settings td").allTextContents()).toEqual(["--expander", "price", "(not set)"]);
  expect(await overlaps(".mark")).toEqual([]);
  await page.goto(`file://${file("old.html")}`);
  expect([await page.locator("canvas").count(), problems]).toEqual([5, []]);
});
