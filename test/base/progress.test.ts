import { expect, onTestFinished, test, vi } from "vitest";
import { reportingOn } from "../../src/base/progress.js";

test("long work is reported each minute, until it ends", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const work = new Promise((resolve) => setTimeout(resolve, 150_000, "done"));
  const result = reportingOn(work, "seed 1", (line) => lines.push(line));
  await vi.advanceTimersByTimeAsync(600_000);
  expect([await result, lines]).toEqual(["done", ["seed 1: running for 1 min", "seed 1: running for 2 min"]]);
});
