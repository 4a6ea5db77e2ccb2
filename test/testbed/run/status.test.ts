import { expect, test } from "vitest";
import { statusOf } from "../../../src/testbed/run/status.js";
import { story } from "../../support/events.js";

const sleep = (seconds) => ({ type: "sleep", seconds });

test.each([
  ["skipping", 1, [sleep(3600), sleep(600)], "; 60x, 60 s left"],
  ["skipping", 1, [sleep(3600), { type: "wait" }], "; 60x, 50 s+ left"],
  ["scaled", 100, [sleep(3600)], "; 100x, 30 s left"],
  ["real", 1, [sleep(630)], "Ready; 30 s left"],
  ["real", 1, [{ type: "wait" }], "Ready"],
])("progress on the %s clock ends with the rate and the time left", (kind, speed, steps, end) => {
  let time = 0;
  const clock: any = { kind, speed, time: () => time, realSeconds: () => 10 };
  const status = statusOf(story().history, clock, steps as any);
  time = 600;
  expect(status().slice(-end.length)).toBe(end);
});
