import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { names, story } from "../../support/events.js";

/** Each node has one pod, of a workload of its name. */
function cluster(nodes) {
  const run = story();
  for (const name of nodes) {
    run.emit(0, "wanted", { workload: name, count: 1 });
    run.node(0, name);
    run.pod(0, name, { workload: name });
    run.bind(0, name, name);
  }
  run.node(0, "spare");
  return {
    ...run,
    warn: (at, name) =>
      run.emit(at, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} }),
    lose(at, name, isReplaced = true) {
      run.emit(at, "node-gone", { name });
      run.pod(at + 1, `${name}-new`, { workload: name });
      if (isReplaced) run.bind(at + 5, `${name}-new`, "spare");
    },
  };
}

test("steady churn is many small outages, and a node that only had notice is not lost", () => {
  const run = cluster(names("n", 4));
  run.warn(100, "n0");
  for (const index of [0, 1, 2]) {
    run.warn(220 + 120 * index, `n${index + 1}`);
    run.lose(220 + 120 * index, `n${index}`);
  }
  const { outages, summary } = run.end(500);
  expect(outages.map(({ lost, down }) => [lost?.from, down?.longest])).toEqual([
    [220, 5],
    [340, 5],
    [460, 5],
    [undefined, undefined],
  ]);
  expect(summary[0]).toMatch(
    /^4 outages took 3 nodes; this was the worst. At 3 min 40 s, 1 node of web was lost/,
  );
});

test("an outage that lasts is not said to be over", () => {
  const run = cluster(["a"]);
  run.lose(500, "a", false);
  const { summary, timeline } = run.end(900);
  expect([summary[0], timeline.podsDown?.at(-1)]).toEqual([
    expect.stringContaining("still was at the end, after 6 min 40 s"),
    1,
  ]);
});

test("a pod that was given up is not said to have run again", () => {
  const run = cluster(["a"]);
  run.lose(60, "a", false);
  run.emit(200, "wanted", { workload: "a", count: 0 });
  run.emit(200, "pod-ended", { id: "a-new", how: "deleted" });
  const [said] = run.end(300).summary;
  expect([said, said.includes("slowest")]).toEqual([expect.stringContaining("1 never ran again"), false]);
});
