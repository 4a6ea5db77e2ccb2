import { afterEach, expect, test, vi } from "vitest";
import { dispatch } from "../../../src/cloud/grpc/dispatch.js";
import { configOf, template } from "../../support/builders.js";

afterEach(() => vi.useRealTimers());

test.each([
  [undefined, 1000, 0],
  [undefined, 6000, 1],
  ["200ms", 6000, 1],
  ["4s", 2000, 0],
  ["20s", 0, 0],
])(
  "with a latency of %s and %i ms of work, a call of 5 s counts as %i mishaps",
  async (latency, workMs, count) => {
    vi.useFakeTimers();
    const { simulation } = configOf([template("web")], {
      simulation: { calls: { Refresh: { latency } } },
    }).settings;
    const [onMishap, respond, deadline] = [vi.fn(), vi.fn(), Date.now() + 5000];
    const handlers: any = {
      Refresh: () => new Promise((resolve) => setTimeout(resolve, workMs, Buffer.alloc(0))),
    };
    const handle = dispatch("Refresh", { handlers, simulation: () => simulation, onCall() {}, onMishap });
    handle({ getDeadline: () => deadline } as any, respond);
    await vi.runAllTimersAsync();
    expect([respond.mock.calls.length, onMishap.mock.calls.length]).toEqual([1, count]);
  },
);
