import { expect, test } from "vitest";
import { reportHtml } from "../../../src/testbed/report/run-page.js";
import { openPage } from "../../support/browser.js";
import { scratch } from "../../support/cli.js";
import { groupFacts, names, story } from "../../support/events.js";
import { t0 } from "../../support/history.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

const counts = (web, others = [] as any[]) => [
  { group: "web", points: web },
  { group: "base", points: [[0, 2]] },
  ...others,
];
const real = counts([
  [0, 4],
  [1500, 1],
]);

/** An hour of two base nodes, and four for web, whose load falls to a quarter at 20 minutes. */
function hour({
  removedAt = 1500,
  observed = real as any,
  spans = [{ from: 0, to: 3600 }],
  thresholds = [] as any[],
} = {}) {
  const run = story({ groups: [groupFacts("web"), groupFacts("base")], thresholds });
  run.step(0, "history");
  run.emit(0, "observed", { date: t0, spans, counts: observed });
  for (const name of names("b", 2)) run.node(0, name, { group: "base" });
  for (const name of names("w", 4)) {
    run.node(0, name);
    run.pod(0, name);
    run.bind(0, name, name);
  }
  const freed = names("w", 3);
  for (const id of freed) run.emit(1200, "pod-ended", { id, how: "deleted" });
  for (const name of freed)
    run.emit(1210, "node-state", {
      name,
      isReady: true,
      taints: ["DeletionCandidateOfClusterAutoscaler"],
      marks: {},
    });
  for (const name of freed) {
    run.emit(removedAt, "decision", {
      channel: "log",
      kind: "scale-down",
      subject: `node/${name}`,
      reason: "",
      message: "",
    });
    run.doom(removedAt, name);
    run.emit(removedAt, "node-gone", { name });
  }
  return run;
}
const within = [{ figure: "nodeHoursError", min: -0.05, max: 0.05 }];

test("a model that does as the cluster did has no error", () => {
  const { figures, summary, outcome } = hour({ thresholds: within }).end(3600);
  expect([figures.nodeHoursError, figures.peakNodesError, outcome]).toEqual([0, 0, "passed"]);
  expect(summary[0]).toBe("The model used as many node-hours as the cluster did, over 1 h.");
});

test("one that keeps nodes too long misses, and the summary points at the fall in load", () => {
  const { figures, groups, summary, observed, outcome } = hour({ removedAt: 2100, thresholds: within }).end(
    3600,
  );
  expect(figures.nodeHoursError).toBeCloseTo(1800 / 15_300);
  expect([groups.web?.nodeHoursError, groups.base?.nodeHoursError]).toEqual([expect.closeTo(1800 / 8100), 0]);
  expect([outcome, observed?.worst]).toEqual(["missed", { group: "web", from: 1500, to: 2100, nodes: 3 }]);
  expect(summary.slice(0, 4)).toEqual([
    "The model used 11.8% more node-hours than the cluster did, over 1 h.",
    "It had up to 6 nodes, and the cluster 6.",
    "They differ most in web, from 25 min (2026-03-02T00:25:00Z) to 35 min, when the model had up to 3 more; its autoscaler had up to 3 marked as unneeded and removed 3 from 35 min.",
    expect.stringMatching(
      /100% of that came after falls in load, when the model kept nodes.*Check scale-down-unneeded-time/,
    ),
  ]);
});

test("errors that cancel miss by their gap, and a group that the model lacks counts against it", () => {
  const lacked = {
    group: "old",
    points: [
      [600, 3],
      [1200, 0],
    ],
  };
  const { figures, groups, summary, thresholds } = hour({
    removedAt: 2100,
    observed: [...real, lacked],
    thresholds: [...within, { figure: "nodeHoursGap", max: 0.2 }],
  }).end(3600);
  expect(thresholds.map(({ verdict }) => verdict)).toEqual(["met", "missed"]);
  expect([figures.nodeHoursError, figures.peakNodesError, groups.old?.nodeHoursError]).toEqual([
    0,
    expect.closeTo(-1 / 3),
    -1,
  ]);
  expect(figures.nodeHoursGap).toBeCloseTo(3600 / 17_100);
  expect(summary[3]).toContain("add up to 21.1% of the cluster's node-hours");
});

test("a hole is in neither side's sum, and a check of too little does not pass", () => {
  const holed = (to) =>
    hour({
      removedAt: 2100,
      thresholds: within,
      spans: [
        { from: 0, to: 1500 },
        { from: 2100, to },
      ],
    }).end(3600);
  expect([holed(3600).figures.nodeHoursError, holed(3600).thresholds[0]?.verdict]).toEqual([0, "met"]);
  expect(holed(2400).thresholds[0]?.verdict).toBe("inconclusive");
  const unseen = hour({ thresholds: within, spans: [{ from: 4000, to: 5000 }] }).end(3600);
  expect([unseen.outcome, unseen.summary[0]]).toEqual(["missed", expect.stringContaining("was not checked")]);
});

test("a time in which the cluster stood still is said to show little", () =>
  expect(hour({ observed: counts([[0, 4]]) }).end(3600).summary[2]).toContain("says little about the flags"));

test("a gap after a hole, or in a group that the model lacks, is not blamed on the start", () => {
  const spans = [
    { from: 0, to: 1400 },
    { from: 1600, to: 3600 },
  ];
  expect(hour({ removedAt: 2100, spans }).end(3600).summary[3]).toContain(
    "100% of that was there after a time that is not compared",
  );
  const { summary } = hour({ observed: [...real, { group: "old", points: [[0, 3]] }] }).end(3600);
  expect(summary.slice(2, 4).join(" ")).toMatch(
    /it has no such group.*100% of that is of groups that the model lacks/,
  );
});

test("a total gives the run's error, and none for a group", () => {
  const { figures, unmeasured } = hour({
    observed: [
      {
        points: [
          [0, 6],
          [1500, 3],
        ],
      },
    ],
  }).end(3600);
  expect([figures.nodeHoursError, unmeasured["groups.web.nodeHoursError"]]).toEqual([
    0,
    expect.stringContaining("only the total"),
  ]);
});

test("a sweep holds each saving against its baseline's error", async () => {
  const seeds = (removedAt) => [0, 1, 3].map((luck) => ended(hour({ removedAt: removedAt + luck }), 3600));
  const { notes } = await merged(sweepOf({ base: seeds(1800), small: seeds(1700), large: seeds(1220) }));
  expect(notes.slice(1)).toEqual([
    "The baseline used 5.9% more node-hours than the cluster did.",
    "small saves 1.9%, which is not larger than that error, so do not count on it.",
    "large saves 10.7%, which is larger than that error.",
  ]);
});

test("the page draws the cluster's nodes over the model's, in total and by group", async (context) => {
  const result = hour({
    removedAt: 2100,
    spans: [
      { from: 0, to: 600 },
      { from: 900, to: 3600 },
    ],
  }).end(3600);
  const { page, problems } = await openPage(context, scratch({ "r.html": reportHtml(result) })("r.html"));
  expect(
    (await page.locator("#charts h3").allTextContents()).filter((title) => title.includes("real")),
  ).toEqual([
    "Nodes of the model and of the real cluster",
    "Nodes of web, against the real cluster's",
    "Nodes of base, against the real cluster's",
  ]);
  expect(await page.textContent("#summary")).toMatch(/^The model used [\d.]+% more node-hours/);
  expect(problems).toEqual([]);
});
