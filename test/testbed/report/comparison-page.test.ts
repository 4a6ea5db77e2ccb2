import { expect, test } from "vitest";
import { comparisonHtml } from "../../../src/testbed/report/comparison-page.js";
import { comparisonStory } from "../../../src/testbed/report/comparison-story.js";
import { judgePair } from "../../../src/testbed/report/comparison.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { story } from "../../support/events.js";

/** One node for 1,000 s after a setup of that length. */
function runOf(setupSeconds, autoscalerFlags: string[] = [], settings = {}) {
  const run = story({ hasSetup: true, autoscalerFlags, settings });
  run.emit(0, "step", { title: "setup", startsPhase: false, isSetup: true });
  run.node(0, "n");
  run.step(setupSeconds, "steady");
  return run.end(setupSeconds + 1000);
}
const storyOf = (a, b) => comparisonStory(a, b, judgePair(a, b, []), ["a", "b"]);

test("equal runs with unequal setups have the same cost at every point of the chart", async (context) => {
  const [a, b] = [runOf(20), runOf(130)];
  const { page } = await openPage(
    context,
    `${scratch({ "c.html": comparisonHtml(a, b, storyOf(a, b)) })("c.html")}`,
  );
  expect(await page.textContent("#showing")).toBe("Showing 0 s to 16 min 40 s.");
  expect(await page.locator(".mark").allTextContents()).toEqual(["both: steady"]);
  await page.evaluate(() => (location.hash = "at=500"));
  await expect
    .poll(() => page.locator("figure:has-text('Measured cost') .legend span b").allTextContents())
    .toEqual(["$0.50", "$0.50"]);
});

test.each<any>([
  [["--expander=price"], {}, "story: --expander is not set in A, price in B"],
  [
    ["--expander=price", "--scan-interval=5s"],
    { x: "1" },
    "story: A and B differ in --expander, --scan-interval and 1 more",
  ],
  [[], {}, "story (A) and story (B)"],
])("with the flags %j and the settings %j in B alone, the title is %j", (flags, settings, title) => {
  expect(storyOf(runOf(20), runOf(20, flags, settings)).title).toBe(title);
});
