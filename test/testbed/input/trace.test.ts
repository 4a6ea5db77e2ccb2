import { encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { readCurve } from "../../../src/testbed/input/trace/curve-file.js";
import { readPodTrace } from "../../../src/testbed/input/trace/pod-trace.js";
import { ScaledClock } from "../../../src/testbed/run/clock/scaled/scaled-clock.js";
import { followTimetable } from "../../../src/testbed/run/steps/timetable.js";
import { deployment } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const whole = { from: 0, to: Infinity, carryOver: false };
const read = (text, columns = {}, window = whole) =>
  readPodTrace(scratch({ "t.csv": text })("t.csv"), columns, window);
const pod = (start, end, cpu) => ({ name: undefined, start, end, cpu, memory: 2 ** 30, gpu: 0 });

test.each([
  ["clean", "start,end,cpu,memory\n0,60,0.5,1Gi\n30,90,2,1Gi\n"],
  [
    "as a German spreadsheet saves it",
    "\ufeffMy trace;;;\r\n;;;\r\n Start ;END;cpu;memory\r\n0;60;0,5;1Gi\r\n;;;\r\n30;90;2;1Gi\r\n",
  ],
  [
    "with tabs, durations and other columns",
    "x\tstart\tduration\tcpu\tmemory\na\t0s\t1m\t500m\t1024Mi\nb\t30s\t0:01:00\t2\t1Gi",
  ],
  [
    "with dates",
    "start,end,cpu,memory\n2025-01-31 14:00:00,2025-01-31T14:01:00Z,.5,1Gi\n2025-01-31 14:00:30,2025-01-31T15:01:30+01:00,2,1Gi",
  ],
  [
    "with other dates",
    "start,duration,cpu,memory\n31.01.2025 14:00:00,6.0E+01,.5,1Gi\n31 Jan 2025 14:00:30,60,2,1Gi",
  ],
])("a pod trace, %s", async (_, text) =>
  expect((await read(text)).pods).toEqual([pod(0, 60, 0.5), pod(30, 90, 2)]),
);

test("columns map another file's names, and a window takes the pods that start in it", async () => {
  const text =
    "born,died,cpu_milli,mib\n0,150,1000,1024\n110,120,500,1024\n130,900,2000,1024\n200,210,1000,1024\n";
  const columns = {
    start: { from: "born" },
    end: { from: "died" },
    cpu: { from: "cpu_milli", unit: "m" },
    memory: { from: "mib", unit: "Mi" },
  };
  const window = { from: 100, to: 200, carryOver: false };
  expect(await read(text, columns, window)).toEqual({
    pods: [pod(10, 20, 0.5), pod(30, Infinity, 2)],
    leftOut: 1,
  });
  expect((await read(text, columns, { ...window, carryOver: true })).pods[0]).toEqual(pod(0, 50, 1));
});

test.each([
  ["0,60,lots,1Gi", /t.csv, line 2, column "cpu": "lots" is not a quantity/],
  ["60,0,1,1Gi", /line 2, column "end": is before/],
  ["0,60,1,512", /line 2, column "memory": comes to 512 bytes/],
  ['"1,234",2000,1,1Gi', /column "start": "1,234" may have a thousands separator/],
  ["01/02/2024,,1,1Gi", /column "start": .* its day or its month first/],
  ["45688.0416666667,,1,1Gi", /spreadsheet's number for a date/],
  ["1.7E+09,,1,1Gi", /lost digits/],
  ["0,60,0,5,1Gi", /has 5 cells and the header 4/],
  ["", /has a header but no row/],
])("the row %j is refused", (row, message) =>
  expect(read(`start,end,cpu,memory\n${row}\n`)).rejects.toThrow(message),
);

test("a curve comes from CSV or from one series of a Prometheus range query", async () => {
  const series = {
    values: [
      [1700000000, "2"],
      [1700000060, "4.2"],
    ],
  };
  const reply = (...result) => JSON.stringify({ status: "success", data: { resultType: "matrix", result } });
  const file = scratch({
    "a.csv": "time,replicas\n1m,5\n0,2\n",
    "a.json": reply(series),
    "two.json": reply(series, series),
  });
  for (const name of ["a.csv", "a.json"])
    expect(await readCurve(file(name), {})).toEqual([
      [0, 2],
      [60, 5],
    ]);
  await expect(readCurve(file("two.json"), {})).rejects.toThrow(/exactly one series/);
});

test("a SimKube trace is read before anything starts", async () => {
  const web = { ...deployment("web", 2), metadata: { name: "web", namespace: "shop" } };
  const events = [
    { ts: 100, applied_objs: [web], deleted_objs: [] },
    { ts: 160, applied_objs: [], deleted_objs: [web] },
  ];
  const trace = encode({ version: 2, config: {}, events, index: {}, pod_lifecycles: {} });
  const file = scratch({
    "s.yaml": "steps: [{replay: {file: a.sktrace}}]",
    "a.sktrace": trace,
    "cut.yaml": "steps: [{replay: {file: b.sktrace}}]",
    "b.sktrace": trace.slice(0, 90),
  });
  const [step] = (await loadScenario(file("s.yaml"))).steps;
  expect([step.seconds, step.workloads?.map(({ kind }) => kind)]).toEqual([60, ["Namespace", "Deployment"]]);
  await expect(loadScenario(file("cut.yaml"))).rejects.toThrow(/b.sktrace/);
});

test("a write that hangs delays no later row", async () => {
  const [clock, written] = [new ScaledClock(1000, []), [] as string[]];
  let release;
  const hanging = new Promise<void>((resolve) => (release = resolve));
  const write = async ({ name, outcome }) => void written.push(`${name} ${await outcome()}`);
  const entry = (at, key, outcome): any => ({ at, key, do: "apply", workload: { name: key, outcome } });
  clock.start();
  const entries = [
    entry(0, "a", () => hanging.then(() => "made")),
    entry(1, "a", () => "removed"),
    entry(2, "b", () => release() ?? "made"),
  ];
  const context: any = {
    clock,
    signal: new AbortController().signal,
    emit() {},
    workloads: { apply: write },
  };
  await followTimetable({ do: "replay", namespaces: [], entries, seconds: 3 }, context);
  expect(written).toEqual(["b made", "a made", "a removed"]);
});
