import { expect, test } from "vitest";
import { conclude, withoutChanges } from "../../../src/testbed/advice/conclusion.js";
import { isHarmful } from "../../../src/testbed/advice/search/assessment.js";
import {
  brokenLimits,
  judgeStress,
  judgeUnseen,
  moreSpot,
  slowerPods,
} from "../../../src/testbed/advice/search/limits.js";
import { adviceStory } from "../../../src/testbed/report/advice-story.js";
import { evidenceFor, workload } from "../../support/advice.js";

const runOf = (down): any => ({
  figures: { waitPerNewPod: 20, duration: 1800 },
  workloads: { api: { peakPods: 1, unavailablePodSeconds: down } },
});
const judged = (downs, own: any[] = []) => {
  const objections = slowerPods(
    downs.map((down) => [runOf(0), runOf(down)]),
    own,
  );
  return objections.length === 0 ? "fine" : isHarmful({ objections } as any) ? "harm" : "unclear";
};

test.each<[number[], any[], string]>([
  [[100, 100, 100], [], "fine"],
  [[0, ...Array(8).fill(3000)], [], "harm"],
  [[1, 300], [], "unclear"],
  [[3000, ...Array(8).fill(0)], [], "unclear"],
  [[3000, 3000], [{ figure: "waitPerNewPod", amount: 30 }], "harm"],
  [[200, 200], [{ figure: "waitPerNewPod", amount: 30 }], "fine"],
  [[3000, 3000], [{ figure: "unavailablePodSeconds", scope: "workloads.api" }], "fine"],
  [[3000, 3000], [{ figure: "unavailablePodSeconds", scope: "workloads.other" }], "harm"],
])("one workload's downtime of %j, with the thresholds %j, is %s", (downs, own, verdict) => {
  expect(judged(downs, own)).toBe(verdict);
});

test("a threshold that cannot be judged, or that today's set-up misses too, is no harm", () => {
  const own: any[] = [
    { title: "a", figure: "waitPerNewPod", verdict: "inconclusive", met: false },
    { title: "b", figure: "podWaitMax", verdict: "missed", met: false },
    { title: "c", label: "guard", detail: "+2", verdict: "missed", met: false },
  ];
  expect(brokenLimits(own, [own[1]]).map(({ text }) => text)).toEqual(['breaks the limit "guard": +2']);
});

test.each([true, false])("a mean past a threshold is a harm only if each seed is: %s", (isAlwaysPast) => {
  const own: any = {
    figure: "waitPerNewPod",
    detail: "",
    verdict: "inconclusive",
    isInside: false,
    isAlwaysPast,
  };
  expect(isHarmful({ objections: brokenLimits([own], []) } as any)).toBe(isAlwaysPast);
});

test("node-hours that move to spot are a harm", () => {
  const run = (spot): any => ({ figures: { nodeHours: 100 }, groups: { spot: { nodeHours: spot } } });
  expect([11, 20].map((spot) => moreSpot([[run(10), run(spot)]], ["spot"]).length)).toEqual([0, 1]);
});

test.each([
  [390, 95, 0],
  [700, 95, 1],
  [390, 390, 1],
])("under stress, longest waits of %d s and %d s give %d objections", (stockOut, surge, count) => {
  const run = (...waits): any => ({
    phases: ["stock-out", "surge"].map((name, index) => ({
      name: `advice: ${name}`,
      figures: { pods: 5, podWaitMax: waits[index] },
    })),
  });
  const nodeSeconds = { "stock-out": 450, surge: 150 };
  expect(judgeStress([[run(0, 0), run(stockOut, surge)]], { nodeSeconds }).objections).toHaveLength(count);
});

test.each<[string, any]>([
  ["found", {}],
  ["none", { saving: 0.008, interval: [-0.012, -0.004] }],
  ["inconclusive", { saving: 0.008, interval: [-0.1, 0.084] }],
  ["inconclusive", { interval: [-0.07, 0.01] }],
  ["inconclusive", { objections: [{ text: "may harm", mayBeLuck: true }] }],
  [
    "inconclusive",
    { thresholds: [{ figure: "podWaitMax", verdict: "inconclusive", label: "", detail: "" }] },
  ],
  ["inconclusive", { thresholds: [{ figure: "cost", trusted: false }], guessed: { cost: {} } }],
])(
  "the fresh seeds say %s, whatever the search saw: %j",
  async (outcome, { saving = 0.03, interval = [-0.04, -0.02], guessed = {}, ...rest }) => {
    const evidence = await evidenceFor({ objects: [workload("web", 2, 1)] });
    const differences = { costPerHour: { mean: -saving, baseline: 1, interval } };
    const set = [{ id: "a" }];
    const advice = conclude({
      evidence: { ...evidence, result: { ...evidence.result, guessed } },
      trials: {},
      findings: { alone: new Map(), rejected: new Map(), best: { set, assessment: { saving: 0.2 } } },
      confirmation: {
        load: { set, assessment: { seeds: 9, saving, differences, objections: [], thresholds: [], ...rest } },
      },
    } as any);
    expect([advice.outcome, advice.saving?.share]).toEqual([
      outcome,
      outcome === "none" ? undefined : saving,
    ]);
  },
);

test.each([
  [20, 0],
  [80, 1],
])("under a limit of +30 s, %d s more in the unseen stretch gives %d objections", (rise, count) => {
  const [today, changed] = [0, rise].map((waitPerNewPod) => ({ costPerHour: 1, waitPerNewPod }));
  const own: any[] = [{ figure: "waitPerNewPod", side: "max", amount: 30 }];
  expect(judgeUnseen([[today, changed]], own).objections).toHaveLength(count);
});

test.each([{ amount: 0.1, isShare: true }, { amount: -5 }])(
  "the limit %j leaves the unseen stretch room for luck",
  (limit) => {
    const [today, changed] = [0, 2].map((waitPerNewPod) => ({ costPerHour: 1, waitPerNewPod }));
    const own: any[] = [{ figure: "waitPerNewPod", side: "max", ...limit }];
    expect(judgeUnseen([[today, changed]], own).objections).toEqual([]);
  },
);

test.each([
  [[40, 0, 0], 0],
  [[600, 600, 0], 1],
])("waits that rise by %j in the unseen stretch give %d objections", (rises, count) => {
  const pairs: any = rises.map((rise) =>
    [0, rise].map((waitPerNewPod) => ({ costPerHour: 1, waitPerNewPod })),
  );
  expect(judgeUnseen(pairs, []).objections).toHaveLength(count);
});

test.each([
  [350, "today 0 s. Meanwhile 350 CPU-seconds of use go unserved, and today 100."],
  [102, "today 0 s."],
])("the answer tells of %d CPU-seconds unserved in a surge if that is a rise", (unserved, ending) => {
  const run = (unservedCpuSeconds): any => ({
    phases: [{ name: "advice: surge", figures: { pods: 5, unservedCpuSeconds } }],
  });
  const { waits } = judgeStress([[run(100), run(unserved)]], {
    nodeSeconds: { "stock-out": 450, surge: 150 },
  });
  const stress = { group: "web", waits: waits.filter(({ phase }) => phase === "surge") };
  const advice: any = { ...withoutChanges({ outcome: "found" }), stress, files: [], rounds: [] };
  expect(adviceStory(advice).verdict.at(-1)).toBe(`In a surge of 50%, a new pod waits 0 s, and ${ending}`);
});

test.each([
  [0.08, [expect.closeTo(0.045), expect.closeTo(0.015)]],
  [0.04, [undefined, undefined]],
  [0.01, [undefined, undefined]],
])("steps that end at %d share out a total of 0.06 only if they are near it", async (end, shares) => {
  const evidence = await evidenceFor({ objects: [workload("web", 2, 1)] });
  const saves = (saving) => ({ saving, differences: {}, objections: [], thresholds: [] });
  const { changes } = conclude({
    evidence,
    trials: {},
    findings: { alone: new Map(), rejected: new Map() },
    confirmation: { load: { set: [{}, {}], assessment: saves(0.06) }, steps: [saves(0.06), saves(end)] },
  } as any);
  expect(changes.map(({ saving }) => saving?.share)).toEqual(shares);
});
