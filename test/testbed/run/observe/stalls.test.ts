import { expect, test } from "vitest";
import { followStalls } from "../../../../src/testbed/run/observe/stalls.js";

test("time that is skipped before a program stops, or after it goes on, is no part of its stall", () => {
  const events: any[] = [];
  let [seconds, at, stopped] = [0, 0, [] as string[]];
  const clock: any = { realSeconds: () => seconds, time: () => at };
  const look = followStalls({ emit: (event) => events.push(event), clock }, () => stopped);
  for ([seconds, at, stopped] of [
    [0.25, 20, ["etcd"]],
    [0.5, 20.25, ["etcd"]],
    [0.75, 40, []],
  ] as [number, number, string[]][])
    look();
  expect(events).toEqual([{ type: "stall", program: "etcd", since: 19.75, at: 20.5 }]);
});
