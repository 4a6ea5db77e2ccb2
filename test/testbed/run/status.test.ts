import { expect, test } from "vitest";
import { statusOf } from "../../../src/testbed/run/status.js";
import { story } from "../../support/events.js";

const sleep = (seconds) => ({ type: "sleep", seconds });

test.each([
  ["skipping", [sleep(3600), sleep(600)], "; 60x, 60 s left"],
  ["skipping", [sleep(3600), { type: "wait" }], "; 60x, 50 s+ left"],
  ["real", [sleep(630)], "Ready; 30 s left"],
  ["real", [{ type: "wait" }], "Ready"],
])("progress on the %s clock ends with the rate and the time left", (kind, steps, end) => {
  let time = 0;
  const clock: any = { kind, time: () => time, realSeconds: () => 10 };
  const status = statusOf(story().history, clock, steps as any);
  time = 600;
  expect(status().slice(-end.length)).toBe(end);
});
