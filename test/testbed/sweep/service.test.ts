import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { names, story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

/** Four pods of "web" wait for a node, of which `unserved` get none. The `huge` pods fit no group. */
function served({ wait = 60, unserved = 0, huge = [] as string[], deletedAt = 0, ...run } = {} as any) {
  const each = story({ strict: true, ...run });
  each.step(0, "load", "up");
  for (const [index, workload] of huge.entries())
    each.pod(0, `huge${index}`, { workload, requests: { cpu: 48 } });
  const pods = names("web", 4);
  for (const id of pods) each.pod(0, id, { workload: "web", requests: { cpu: 1 } });
  each.node(wait, "n");
  for (const id of pods.slice(unserved)) each.bind(wait, id, "n");
  for (const id of deletedAt ? pods.slice(0, unserved) : [])
    each.emit(deletedAt, "pod-ended", { id, how: "deleted" });
  return ended(each, 600);
}
const thrice = (options = {}) => [1, 2, 3].map(() => served(options));
const gate = (base, variant, limits = ["cost<=+5%", "waitPerNewPod<=+30s"]) =>
  merged(sweepOf({ base, variant }, { limits }));

test("a variant whose pods wait until they are deleted has missed, and their wait is a lower bound", async () => {
  const { outcome, thresholds } = await gate(thrice(), thrice({ unserved: 4, deletedAt: 75 }));
  expect(outcome).toBe("missed");
  expect(thresholds).toMatchObject([
    { verdict: "met" },
    { verdict: "inconclusive", detail: expect.stringMatching(/^at least \+15 s.*deleted while they waited/) },
    { verdict: "missed", title: "podsNeverBound is not above the baseline's" },
  ]);
});

test("a variant that strands pods in one run of three does not pass", async () => {
  const variant = [served(), served({ unserved: 2 }), served()];
  expect((await gate(thrice(), variant, ["cost<=+5%"])).outcome).toBe("inconclusive");
});

test("a threshold on podsNeverBound takes the guard's place", async () => {
  expect((await gate(thrice(), thrice({ unserved: 1 }), ["podsNeverBound<=+1"])).outcome).toBe("passed");
});

test("a pod that cannot run in the baseline either is listed, and hides no rise", async () => {
  const huge = ["huge"];
  const same = await gate(thrice({ huge }), thrice({ huge }));
  expect(same).toMatchObject({
    outcome: "passed",
    setAside: [{ workload: "huge", pods: 1, cause: "fits-no-group" }],
  });
  expect(same.read("summary.md")).toContain("leave out 1 pod of huge");
  const slower = await gate(thrice({ huge }), thrice({ huge, wait: 120 }));
  expect(slower.thresholds[1]).toMatchObject({ verdict: "missed", detail: "+60 s (+60 s to +60 s)" });
  expect(slower.variants[0].figures).toMatchObject({
    unavailablePodSeconds: { mean: 240 },
    scaleUp100: { kind: "value", mean: 60 },
  });
});

test("a pod that only the variant cannot run is not set aside", async () => {
  const { thresholds } = await gate(thrice({ huge: ["huge"] }), thrice({ huge: ["huge", "huge", "db"] }));
  expect(thresholds.map(({ verdict }) => verdict)).toEqual(["met", "missed", "missed"]);
});

test("a single run passes without its hopeless pods only if a threshold allows for them", () => {
  const wait = { figure: "podWaitMax", max: 90 };
  const { result } = served({ huge: ["huge"], thresholds: [wait] });
  expect(result).toMatchObject({ outcome: "inconclusive", figures: { podWaitMax: 60, podsNeverBound: 1 } });
  expect(result.summary.join()).toContain("add the threshold podsNeverBound: {max: 1}");
  const allowed = served({ huge: ["huge"], thresholds: [wait, { figure: "podsNeverBound", max: 1 }] });
  expect(allowed.result.outcome).toBe("passed");
});

test("the dump's pending pod is set aside with more of its kind, unless it gets a node or goes first", () => {
  const resultWith = (isBound, isDeleted = false) => {
    const run = story({ strict: true, thresholds: [{ figure: "podWaitMax", max: 60 }] });
    run.pod(0, "dumped");
    run.emit(0, "pending-in-dump", { ids: ["dumped"] });
    run.pod(0, "other", { workload: "web" });
    run.node(10, "n");
    run.bind(10, "other", "n");
    if (isBound) run.bind(10, "dumped", "n");
    if (isDeleted) run.emit(10, "pod-ended", { id: "dumped", how: "deleted" });
    run.emit(20, "pod", { id: "surged", shape: 2, workload: "app" });
    return run.end(100);
  };
  expect(resultWith(false)).toMatchObject({
    outcome: "inconclusive",
    setAside: [{ cause: "pending-in-dump", pods: 2, isExpected: false }],
  });
  expect(resultWith(false, true)).toMatchObject({
    outcome: "missed",
    setAside: [{ pods: 1, isExpected: true }],
  });
  expect(resultWith(true)).toMatchObject({ outcome: "missed", setAside: [] });
});

test("many pods that are set aside do not hide a few that the variant strands", async () => {
  const huge = Array(100).fill("huge");
  const variant = [served({ huge }), served({ huge, unserved: 2 }), served({ huge })];
  expect((await gate(thrice({ huge }), variant, ["cost<=+5%"])).outcome).toBe("inconclusive");
});

test("a sweep in which nothing varies has no baseline to excuse its hopeless pods", async () => {
  const base = thrice({ huge: ["huge"], thresholds: [{ figure: "podWaitMax", max: 90 }] });
  expect((await merged(sweepOf({ base }))).outcome).toBe("inconclusive");
});

test("compare guards service, and does not trust waits that leave out pods which only B cannot run", async () => {
  const file = scratch();
  for (const [name, { result }] of Object.entries({ a: served(), b: served({ huge: ["db"] }) })) {
    mkdirSync(file(name));
    await writeResultFiles(file(name), result);
  }
  const compare = async (...limits) =>
    (
      await command([
        "compare",
        file("a"),
        file("b"),
        "--out",
        file(),
        ...limits.flatMap((each) => ["--threshold", each]),
      ])
    ).exitCode;
  expect([await compare("cost<=+5%"), await compare("podsNeverBound<=+1", "podWaitMax<=+1s")]).toEqual([
    3, 4,
  ]);
});

test("pods that are yet to be made, or were made in the last moment, are not never bound", () => {
  const resultOf = (isRefused) => {
    const run = story();
    run.node(0, "n");
    run.step(0, "work", "up");
    run.emit(0, "wanted", { workload: "app", count: 25 });
    run.pod(1, "p0");
    run.bind(1, "p0", "n");
    run.pod(99.9, "p1");
    if (isRefused)
      run.emit(100, "note", {
        by: "controller",
        subject: "cluster",
        reason: "FailedCreate",
        message: "quota",
      });
    return run.end(100);
  };
  expect(resultOf(false)).toMatchObject({ figures: { podsNeverBound: 0, scaleUp100: null } });
  expect(resultOf(false).lowerBounds).toEqual({});
  expect(resultOf(true).figures.podsNeverBound).toBe(23);
});
