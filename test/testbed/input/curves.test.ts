import { expect, test } from "vitest";
import { startingInput } from "../../../src/testbed/input/scenario/provider-input.js";
import { resolveScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { allSteps } from "../../../src/testbed/input/scenario/step.js";
import { scratch } from "../../support/cli.js";
import { dateAt, of, reply, t0 } from "../../support/history.js";
import { provider } from "../../support/runs.js";

const [web, api] = [of("web", "default"), of("api", "default")];
const both = reply([
  [web, [2, 4, 6, 8]],
  [api, [1, 1, 9, 9]],
]);

async function load(steps, files = {}, rest = {}) {
  const setup = ["web", "api"].map((name) => ({ pods: { name, count: 1, cpu: 1 } }));
  const file = scratch({ "r.json": both, ...files });
  const scenario = await resolveScenario({ provider, setup, steps, ...rest }, file("s.yaml"));
  const warnings = [...scenario.warnings];
  startingInput(scenario, scenario.input as any, (text) => warnings.push(text));
  const curves = allSteps(scenario.steps).flatMap(({ task }: any) =>
    task.points ? `${(task.workload ?? task.series.workload).name} ${task.points.join(" ")}` : [],
  );
  return {
    ...scenario,
    curves,
    warnings: warnings.join("\n"),
    observed: scenario.steps.flatMap((step) => step.observed ?? []),
  };
}

test.each(["curve", "traffic"])("a %s takes many series, and from and to", async (kind) => {
  const { curves, steps } = await load([{ [kind]: { file: "r.json", from: "30s", to: "150s" } }]);
  expect(curves).toEqual(["web 0,3 30,4 90,6 120,7", "api 0,1 30,1 90,9 120,9"]);
  expect(steps.at(-1)?.seconds).toBe(120);
});

test("a held curve that is cut at a jump begins after it, and ends before the next", async () => {
  const { curves } = await load([
    { curve: { workload: "web", file: "r.json", hold: true, from: "1m", to: "2m" } },
  ]);
  expect(curves).toEqual(["web 0,4 60,4"]);
});

test("series of one workload are joined, and those of none are named", async () => {
  const series = [
    [{ ...web, instance: "a" }, [2, 4]],
    [{ ...web, instance: "b" }, [null, 4, 6]],
    [{ namespace: "monitoring", exported_namespace: "default", deployment: "api" }, [null, null, 3]],
    [of("gone"), [1]],
  ];
  const { curves, warnings } = await load([{ curve: { file: "r.json" } }], { "r.json": reply(series) });
  expect(curves).toEqual(["web 0,2 60,4 120,6", "api 120,3"]);
  expect(warnings).toMatch(
    /left out.*Deployment\/acme\/gone\n.*begin late or end early.*Deployment\/default\/api$/,
  );
});

const twice = (labels) => ({ "r.json": reply([1, 2].map((value) => [labels, [value]])) });
test.each([
  [{}, twice(web), /two series give Deployment\/default\/web different values/],
  [{ workload: "web" }, twice({ pod: "x" }), /has no label deployment.*exactly one series/],
  [{}, twice(of("gone")), /no series is of a workload/],
  [{ from: "3m" }, {}, /from: the curve ends at 3 min/],
  [{ from: "2m", to: "1m" }, {}, /from is not before to/],
])("the curve %j on %j is refused", (keys, files, message) =>
  expect(load([{ curve: { file: "r.json", ...keys } }], files)).rejects.toThrow(message),
);

const observing = (text, steps = [{ sleep: "3m" }] as any[], rest = {}) =>
  load(steps, { "n.csv": text }, { observed: "n.csv", ...rest });
const dated = `time,group,nodes\n${[3, 4, 5, 5].map((nodes, minute) => `${dateAt(minute)},web,${nodes}`).join("\n")}`;

test("observed goes by the dates of each curve, and otherwise from the first step", async () => {
  const steps = [{ sleep: "1h" }, { curve: { file: "r.json", from: "90s" } }];
  const aligned = await observing(dated, steps);
  expect(aligned.steps.map(({ observed }) => observed)).toEqual([
    ...Array(3).fill(undefined),
    {
      date: t0 + 90,
      spans: [{ from: 0, to: 90 }],
      counts: [
        {
          group: "web",
          points: [
            [0, 4],
            [30, 5],
          ],
        },
      ],
    },
  ]);
  const plain = await observing("time;nodes\n0;3\n2m;\n3m;4\n4m;4", steps);
  expect(plain.steps[2]?.observed?.spans).toEqual([
    { from: 0, to: 120 },
    { from: 180, to: 240 },
  ]);
  expect(plain.warnings).toContain("whatever a curve's from is");
});

test("a curve that is late in its branch dates the whole step", async () => {
  const steps = [{ parallel: [[{ sleep: "1m" }, { curve: { file: "r.json", from: "2m" } }]] }];
  expect((await observing(dated, steps)).observed[0]?.date).toBe(t0 + 60);
});

test("a group that only one side has is named", async () =>
  expect((await observing(dated.replaceAll("web", "wbe"))).warnings).toMatch(
    /"wbe" may mean "web"\n.*no row for web/,
  ));

test("a threshold on an error is a share, and a lone max holds both ways", async () => {
  const thresholds = {
    nodeHoursError: { max: "5%" },
    "groups.web.peakNodesError": { min: "-10%", max: "+20%" },
  };
  expect((await observing(dated, undefined, { thresholds })).thresholds).toEqual([
    { figure: "nodeHoursError", min: -0.05, max: 0.05 },
    { scope: "groups.web", figure: "peakNodesError", min: -0.1, max: 0.2 },
    { figure: "nodeHoursGap", max: 0.2 },
  ]);
  await expect(load([{ sleep: "1s" }], {}, { thresholds })).rejects.toThrow(/add observed: FILE/);
});

const apart = [{ parallel: [{ curve: { file: "r.json" } }, { traffic: { file: "r.json", from: "1m" } }] }];
test.each([
  ["time,group,nodes\n0,web,3", undefined, /covers no time/],
  ["time,group,nodes\n0,web,3\n0,,3", undefined, /line 3, column "group": some rows name a group/],
  ["time,name,nodes\n0,web,3\n0,api,3", undefined, /line 3.*in a column named group/],
  ["time,group,nodes\n0,web,many", undefined, /line 2, column "nodes"/],
  [dated.replaceAll("2026", "2025"), [{ curve: { file: "r.json" } }], /has none of the time of the curves/],
  [dated, apart, /Give each the same from/],
])("observed %j is refused", (text, steps, message) =>
  expect(observing(text, steps)).rejects.toThrow(message),
);
