import { encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { loadScenario, resolveScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { replicaCounts } from "../../../src/testbed/input/scenario/steps/curve.js";
import { readCurves } from "../../../src/testbed/input/trace/curve-file.js";
import { readPodTrace } from "../../../src/testbed/input/trace/pod-trace.js";
import { Clock } from "../../../src/testbed/run/clock/clock.js";
import { followTimetable } from "../../../src/testbed/run/steps/timetable.js";
import { deployment } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const whole = { from: 0, to: Infinity, carryOver: false };
const silent = () => {};
const format = (extra = {}) => ({ columns: {}, header: true, scale: 1, ...extra });
const read = (text, columns = {}, window = whole, extra = {}) =>
  readPodTrace(scratch({ "t.csv": text })("t.csv"), format({ columns, ...extra }), window, silent);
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
  ["with a quoted header and semicolons", '"start";"end";"cpu";"memory"\n0;60;0,5;"1Gi"\n30;90;2;"1Gi"'],
  ["with a quoted header and tabs", '"start"\t"end"\t"cpu"\t"memory"\n0\t60\t.5\t"1Gi"\n30\t90\t2\t"1Gi"'],
  [
    "from Postgres",
    "start,end,duration,cpu,memory\n2025-01-31 14:00:00+00,2025-01-31 19:31:00.000000+05:30,,.5,1Gi\n2025-01-31 09:00:30-05,NULL,0 days 00:01:00,2,1Gi",
  ],
  [
    "from BigQuery",
    "start,end,cpu,memory\n2025-01-31 14:00:00 UTC,2025-01-31 14:01:00.000000 UTC,.5,1Gi\n2025-01-31 14:00:30 UTC,2025-01-31 14:01:30 UTC,2,1Gi",
  ],
  [
    "in Unix milliseconds",
    "start,end,cpu,memory\n1767225600000,1767225660000,.5,1Gi\n1767225630000,1767225690000,2,1Gi",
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
  ["0,60,2000,1Gi", /2000 cores; if it is in millicores/],
  ["2025-02-30,,1,1Gi", /is not a time/],
  ["1767225600000,60,1,1Gi", /column "end": the start is in ms, and this may be too/],
  ["0,,1,1Gi\n1767225600,,1,1Gi", /its starts span 20454 days/],
  [",60,1,1Gi", /carryOver: true takes those that began earlier/],
  ["", /has a header but no row/],
])("the row %j is refused", (row, message) =>
  expect(read(`start,end,cpu,memory\n${row}\n`)).rejects.toThrow(message),
);

test("a curve comes from CSV or from one series of a Prometheus range query", async () => {
  const ofReplicas = { time: undefined, column: undefined, header: true, values: replicaCounts };
  const series = {
    values: [
      [1700000000, "2"],
      [1700000060, "4.2"],
    ],
  };
  const reply = (...result) => JSON.stringify({ status: "success", data: { resultType: "matrix", result } });
  const file = scratch({
    "a.csv": "time,replicas\n1m,4.2\n0,2\n",
    "a.json": reply(series),
  });
  for (const name of ["a.csv", "a.json"])
    expect((await readCurves(file(name), ofReplicas, silent)).curves[0].samples).toEqual([
      [0, 2],
      [60, 4.2],
    ]);
});

test("a duration needs its unit if the start has one", () =>
  expect(read("start,duration,cpu,memory\n5,120456,1,1Gi", { start: { unit: "ms" } })).rejects.toThrow(
    /"duration": the start is in ms/,
  ));

test("a trace may have no header, pods that began before it, a count for each row, and a scale", async () => {
  const columns = {
    start: { from: "1" },
    end: { from: "2" },
    cpu: { from: "3" },
    memory: { from: "4" },
    count: "5",
  };
  const text = "\n,,1,1Gi,1\n,120,2,1Gi,1\n30,90,3,1Gi,2\n";
  const pods = async (extra, carryOver = true) =>
    (await read(text, columns, { ...whole, carryOver }, { header: false, ...extra })).pods;
  expect(await pods({})).toEqual([pod(0, Infinity, 1), pod(0, 120, 2), pod(30, 90, 3), pod(30, 90, 3)]);
  expect((await pods({ scale: 2.5 })).map(({ cpu }) => cpu).join("")).toBe("1112233333");
  expect(await pods({ scale: 0.5 }, false)).toEqual([pod(30, 90, 3)]);
});

const curve = (text, keys = "", name = "c.csv") =>
  loadScenario(
    scratch({
      [name]: text,
      "s.yaml": `steps: [{pods: {name: web, count: 1}}, {curve: {workload: web, file: ${name}, ${keys}}}]`,
    })("s.yaml"),
  );
const rows = (...times) => `time,replicas\n${times.map((time, index) => `${time},${index + 1}\n`).join("")}`;

test.each([
  [rows(1767225600000, 1767226200000), "", /read as Unix times in ms, from 2026-01-01/],
  [rows(1767225600000000, 1767226200000000), "", /in us/],
  [rows("45688.5", "45688.5069444444"), "columns: {time: {unit: d}}", /^$/],
  [rows(0, 600000), "columns: {time: {unit: ms}}", /^$/],
  [
    'sep=,\r\n"Time","sum(x{a=""b""})"\r\n2025-01-01 00:00:00,1\r\n2025-01-01 00:10:00,2',
    `columns: {replicas: 'sum(x{a="b"})'}`,
    /^$/,
  ],
  ['"time";"replicas"\n0;1\n600;2', "", /^$/],
  ["0,10\n600,11\n", "header: false, scale: 0.1", /^$/],
  ["time,replicas\n600,2\n0,1", "", /line 3: its time is before that of the row above/],
])("the curve %j with %j lasts ten minutes", async (text, keys, warning) => {
  const { steps, warnings } = await curve(text, keys);
  expect(steps[1].task).toMatchObject({
    points: [
      [0, 1],
      [600, 2],
    ],
  });
  expect(warnings.join()).toMatch(warning);
});

test.each([
  [rows(0, 300000, 600000), "", /may be milliseconds. Give its unit, as in columns: \{time: \{unit: ms\}\}/],
  [rows(0, 15000, 30000), "", /may be milliseconds/],
  [rows(0, 900000, 1800000), "", /may be milliseconds/],
  [rows(45688, 45688.5, 45689), "", /a spreadsheet's number for a date.*unit: d/],
  [rows(0, 0.0416666667, 0.0833333333), "", /fractions of a day.*unit: d/],
  [rows(0, 0.25, 0.5), "", /fractions of a day/],
  [rows(202501311400, 202501311410), "", /too large for seconds/],
  [rows(0, 1767225600), "", /lasts 20454 days, past the limit of 5 years/],
  [rows("23:00:00", "00:00:00"), "", /line 3: .* may mean the next day/],
  ["elapsedMs,replicas\n0,1\n1500,2", "columns: {time: elapsedMs}", /\{from: "elapsedMs", unit: ms\}/],
  [
    'sep=,\n"Time","web"\n2025-01-01 00:00:00,10',
    "",
    /no header with the column "replicas".*"Time", "web".*columns/,
  ],
  [rows(0, 60), "scale: 30000", /scale takes the curve above the limit/],
])("the curve %j with %j is refused", (text, keys, message) =>
  expect(curve(text, keys)).rejects.toThrow(message),
);

test("hours and days in seconds pass in silence, and months with a warning", async () => {
  expect((await curve(rows(0, 36000, 72000, 180000))).warnings).toEqual([]);
  expect((await curve(rows(20250131, 20250132))).warnings).toEqual([
    expect.stringContaining("lasts 234 days"),
  ]);
});

test("very many bad values are refused like a few", async () => {
  const values = Array.from({ length: 300_000 }, (_, index) => [1.7e9 + index, "NaN"]);
  const reply = JSON.stringify({ data: { resultType: "matrix", result: [{ values }] } });
  await expect(curve(reply, "", "c.json")).rejects.toThrow(/values\[0\].*300000 samples of 300000/);
  const steps = [{ curve: { workload: "web", points: values } }];
  await expect(resolveScenario({ steps }, "s.yaml")).rejects.toMatchObject({ code: "input" });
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
  const [clock, written] = [new Clock(), [] as string[]];
  let release;
  const hanging = new Promise<void>((resolve) => (release = resolve));
  const write = async ({ name, outcome }) => void written.push(`${name} ${await outcome()}`);
  const entry = (at, key, outcome): any => ({ at, key, do: "apply", workload: { name: key, outcome } });
  clock.start();
  const entries = [
    entry(0, "a", () => hanging.then(() => "made")),
    entry(0.001, "a", () => "removed"),
    entry(0.002, "b", () => release() ?? "made"),
  ];
  const context: any = {
    clock,
    signal: new AbortController().signal,
    emit() {},
    workloads: { apply: write },
  };
  await followTimetable({ do: "replay", namespaces: [], entries, seconds: 0.003 }, context);
  expect(written).toEqual(["b made", "a made", "a removed"]);
});
