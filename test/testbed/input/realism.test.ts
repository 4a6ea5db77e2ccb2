import { expect, test } from "vitest";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { cronJob, deployment, hpa, job, onCpu, onExternal, timed, yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const load = (scenario, files = {}, options = {}) =>
  loadScenario(
    scratch({ "s.yaml": typeof scenario === "string" ? scenario : yamlOf(scenario), ...files })("s.yaml"),
    options,
  );
const web = deployment("web", 2);
const flow = (more) => ({ traffic: { points: [["0s", 4]], ...more } });
const applying = (apply, ...steps) => ({ steps: [{ apply }, ...steps] });
const onMemory = {
  type: "Resource",
  resource: { name: "memory", target: { type: "Utilization", averageUtilization: 80 } },
};
const graced = (seconds) => deployment("web", 1, { terminationGracePeriodSeconds: seconds });
const sidecar = deployment("web", 1, { initContainers: [{ name: "proxy", restartPolicy: "Always" }] });

test.each([
  [
    "an HPA without traffic",
    applying([web, hpa("web", [onCpu(50)])]),
    /no traffic step supplies.*: default\/web \(cpu\)/,
  ],
  [
    "one of the first version",
    applying([web, { ...hpa("web", undefined), apiVersion: "autoscaling/v1" }]),
    /default\/web \(cpu\)/,
  ],
  [
    "an HPA of nothing",
    applying([web, hpa("wbe", [onCpu(50)])]),
    /no step applies: default\/wbe \(Deployment\/default\/wbe\)/,
  ],
  [
    "a metric with other labels",
    applying(
      [web, hpa("web", [onExternal("depth", "5", { queue: "a" })])],
      flow({ metric: "depth", labels: { queue: "b" } }),
    ),
    /web \(depth\)\n.*no HPA reads.*: depth/,
  ],
  [
    "a curve against an HPA",
    applying([web, hpa("web", [onCpu(50)])], flow({ workload: "web" }), {
      curve: { workload: "web", points: [["0s", 1]] },
    }),
    /keep the curve or the traffic: default\/web/,
  ],
  ["a Job without a time", applying(job("j", {})), /finish at once.*runs-for: Job\/default\/j/],
  [
    "a grace period without a stop time",
    applying(graced(1200)),
    /stop at once.*stops-in: Deployment\/default\/web/,
  ],
  [
    "a stop time past the grace period",
    applying(timed(graced(30), { "stops-in": "{min: 1s, max: 1m}" })),
    /raise their termination/,
  ],
  [
    "a CronJob without a start",
    applying(cronJob("0 2 * * *", timed(job("j", {}), { "runs-for": "1m" }))),
    /set startAt/,
  ],
])("%s is named in a warning", async (_, scenario, warning) => {
  const { warnings, doubts } = await load(scenario);
  expect([warnings.join("\n"), doubts]).toEqual([expect.stringMatching(warning), []]);
});

test("HPAs whose metrics are all supplied give no warning", async () => {
  const queues = [onExternal("Depth", "5", { queue: "a" }), onExternal("age", "5", { queue: "a" })];
  const steps = [
    flow({ workload: "web" }),
    flow({ metric: "Depth", labels: { queue: "a" } }),
    flow({ metric: "age", workload: "web" }),
  ];
  expect((await load(applying([web, hpa("web", [onCpu(50), ...queues])], ...steps))).warnings).toEqual([]);
});

test.each([
  [
    "an HPA that lacks one of its metrics",
    applying([web, hpa("web", [onCpu(50), onMemory])], flow({ workload: "web" })),
    /never scales down.*web \(memory\)/,
  ],
  [
    "a sidecar without a request",
    applying([sidecar, hpa("web", [onCpu(50)])], flow({ workload: "web" })),
    /requests CPU; correct default\/web/,
  ],
])("%s puts the figures in doubt", async (_, scenario, note) => {
  expect((await load(scenario)).doubts).toEqual([expect.stringMatching(note)]);
});

test.each([
  [applying(timed(web, { "starts-in": "40" })), /web: kwok-grpc-provider\/starts-in: 40 is not a duration/],
  [applying(timed(web, { "starts-in": "{min: 2m, max: 1m}" })), /min is above max/],
  [applying(timed(web, { "start-in": "40s" })), /nearest known one is "kwok-grpc-provider\/starts-in"/],
  [applying(timed(web, { "runs-for": "40s" })), /never finishes; use a Job/],
  [
    applying({ ...web, metadata: { name: "web", annotations: { "kwok-grpc-provider/starts-in": "40s" } } }),
    /move them to the pod template/,
  ],
  [
    applying(
      [web, deployment("api", 1)],
      ...["web", "api"].map((workload) => flow({ workload, metric: "rps" })),
    ),
    /cannot tell the two apart/,
  ],
  [applying(web, { interrupt: { group: "a", notice: "0s", drain: true } }), /a drain needs a notice/],
  [
    applying(web, { parallel: [flow({ workload: "web" }), flow({ workload: "web" })] }),
    /two branches give the traffic/,
  ],
  [applying(web, flow({})), /name a workload, or a metric/],
  [applying(web, flow({ workload: "wbe" })), /the nearest is "web"/],
  [
    applying(web, flow({ workload: "web", points: [["0s", -1]] })),
    /points\[0\]\[1\]: write a number of 0 or more/,
  ],
  [applying(web, flow({ workload: "web", labels: { a: "b" } })), /labels are a metric's/],
  [
    applying(deployment("web", 1, { requests: { memory: "1Gi" } }), flow({ workload: "web" })),
    /request no CPU/,
  ],
  [
    applying(web, { usage: { workload: "web", resource: "gpu", points: [["0s", 1]] } }),
    /usage.resource: write cpu or memory/,
  ],
  [
    applying(web, { usage: { workload: "web", resource: "memory", points: [["0s", 31]] } }),
    /peaks at 31 bytes; write a unit/,
  ],
  [
    applying(web, {
      parallel: [
        flow({ workload: "web" }),
        { usage: { workload: "web", resource: "cpu", points: [["0s", 1]] } },
      ],
    }),
    /two branches give the traffic of Deployment\/default\/web/,
  ],
  [applying({ ...web, kind: "DaemonSet" }, flow({ workload: "web" })), /cannot take traffic/],
  [
    { ...applying(web), scheduler: { scoring: "binpack" } },
    /scheduler.scoring: write LeastAllocated or MostAllocated/,
  ],
  [{ ...applying(web), scheduler: { config: "s.yaml" } }, /kind: write KubeSchedulerConfiguration/],
  [{ ...applying(web), startAt: "25:00" }, /startAt: "25:00" is not a time/],
  [{ ...applying(web), startAt: "2026-02-30T01:00" }, /is not a time/],
  [{ ...applying(web), startAt: "2026-13-01T01:00" }, /is not a time/],
])("mistake %# is refused with its fix", async (scenario, message) => {
  await expect(load(scenario)).rejects.toThrow(message);
});

test.each([
  ["1:50", "2024-01-01T01:50:00Z"],
  ["01:50:30", "2024-01-01T01:50:30Z"],
  ["2026-03-02 01:50", "2026-03-02T01:50:00Z"],
  ["2026-03-02T01:50:00+01:00", "2026-03-02T00:50:00Z"],
])("startAt: %s is %s, unquoted too", async (written, time) => {
  const inFile = await load(`startAt: ${written}\nsteps: [sleep: 1s]`);
  const bySet = await load("steps: [sleep: 1s]", {}, { set: [`startAt=${written}`] });
  expect([inFile.startAt, bySet.startAt]).toEqual([Date.parse(time), Date.parse(time)]);
});

test("traffic comes from points, CSV or Prometheus alike, and keeps its fractions", async () => {
  const files = {
    "a.csv": "time,cpu\n0,500m\n60,2.25\n",
    "b.json": JSON.stringify({
      data: {
        resultType: "matrix",
        result: [
          {
            values: [
              [1.8e9, "0.5"],
              [1.8e9 + 60, "2.25"],
            ],
          },
        ],
      },
    }),
  };
  const forms = [
    {
      points: [
        ["0s", "500m"],
        ["1m", 2.25],
      ],
    },
    { file: "a.csv" },
    { file: "b.json" },
  ];
  const { steps } = await load(
    applying(web, ...forms.map((form) => ({ traffic: { workload: "web", scale: 2, ...form } }))),
    files,
  );
  expect(steps.slice(1).map(({ task }: any) => task.points)).toEqual(
    forms.map(() => [
      [0, 1],
      [60, 4.5],
    ]),
  );
});

test.each([
  ["pods.csv", "time,pod,cpu\n0,a,2\n0,b,2\n", /line 3.*the sum over all pods/],
  ["none.json", '{"data": {"resultType": "matrix", "result": []}}', /found no series/],
  ["bare.json", '[{"values": [[0, "1"]]}]', /save the whole/],
])("the traffic in %s is refused", async (file, text, message) => {
  await expect(load(applying(web, { traffic: { workload: "web", file } }), { [file]: text })).rejects.toThrow(
    message,
  );
});
