import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { externalSeriesIn } from "../../../src/testbed/input/scenario/series.js";
import { hpa, onCpu } from "../../support/builders.js";
import { controller, eksPool, imported, node, pod } from "../../support/dumps.js";

const nodes = [node("acme-1", { [eksPool]: "acme-web" })];
const at = (seconds) => new Date(Date.parse("2026-03-02T09:00:00Z") + seconds * 1000).toISOString();
const inAcme = (object) => ({ ...object, metadata: { ...object.metadata, namespace: "acme" } });
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);
const timesOn = ({ spec }) =>
  Object.entries((spec.jobTemplate?.spec ?? spec).template.metadata.annotations ?? {}).flatMap(
    ([key, time]) => (key.startsWith("kwok") ? `${key.split("/")[1]} ${String(time)}` : []),
  );

/** It became Ready, or succeeded, this long after its binding. */
const after = (seconds, object, phase = "Running") => ({
  ...object,
  status: {
    phase,
    conditions: [
      { type: "PodScheduled", status: "True", lastTransitionTime: at(0) },
      { type: "Ready", status: phase === "Running" ? "True" : "False", lastTransitionTime: at(seconds) },
    ],
  },
});

const job = (name, spec, status = {}, parent?) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: {
    name,
    namespace: "acme",
    ownerReferences: parent && [{ kind: "CronJob", name: parent, controller: true }],
  },
  spec: { ...spec, template: controller("Job", name, 0).spec.template },
  status,
});
const complete = (seconds) => ({
  startTime: at(0),
  completionTime: at(seconds),
  conditions: [{ type: "Complete", status: "True" }],
});
const cronJob = (name) => ({
  ...job(name, {}),
  kind: "CronJob",
  spec: {
    schedule: "0 2 * * *",
    timeZone: "Europe/Oslo",
    jobTemplate: { spec: job(name, { parallelism: 3 }).spec },
  },
});

test("pods keep their grace period and CPU limit, and start in the median of their own times", async () => {
  const spec = {
    terminationGracePeriodSeconds: 600,
    containers: [{ resources: { requests: { cpu: "1" }, limits: { cpu: "2" } } }],
  };
  const pods = [35, 40, 55, 86_400, 90_000].map((seconds, index) =>
    after(seconds, pod(`acme-shop-${index}`, "acme-1", "ReplicaSet", spec)),
  );
  const { objects, notes, scenario } = await imported([
    ...nodes,
    ...pods,
    pod("acme-db-0", "acme-1", "StatefulSet"),
  ]);
  const [shop, second] = ofKind(objects, "Deployment");
  expect([shop.spec.template.spec, timesOn(shop), second]).toMatchObject([
    spec,
    ["starts-in 40s"],
    undefined,
  ]);
  expect(notes).toMatch(/how long their pods take to start.*: StatefulSet acme\/acme-db$/m);
  expect([scenario.startAt, scenario.warnings.join()]).toEqual([
    undefined,
    expect.stringContaining("stop at once"),
  ]);
});

test("an HPA follows its workload's new name, in a form that traffic can drive", async () => {
  const target = { type: "AverageValue", averageValue: "100" };
  const metrics = [
    { type: "ContainerResource", containerResource: { ...onCpu(60).resource, container: "acme-main" } },
    { type: "Resource", resource: { name: "memory", target } },
    {
      type: "Pods",
      pods: { metric: { name: "acme_requests", selector: { matchLabels: { acme: "acme-get" } } }, target },
    },
  ];
  const behavior = {
    scaleDown: {
      stabilizationWindowSeconds: 60,
      policies: [{ type: "Percent", value: 10, periodSeconds: 60 }],
    },
  };
  const { objects, notes, text, scenario } = await imported(
    [
      ...nodes,
      controller("Deployment", "acme-shop", 2),
      inAcme(hpa("acme-shop", metrics, { minReplicas: 2, behavior })),
      inAcme(hpa("acme-gone", [])),
    ],
    { anonymise: true },
  );
  const [{ metadata }] = ofKind(objects, "Deployment");
  expect(ofKind(objects, "HorizontalPodAutoscaler")).toMatchObject([
    {
      metadata: { namespace: metadata.namespace },
      spec: {
        scaleTargetRef: { name: metadata.name },
        minReplicas: 2,
        behavior,
        metrics: [
          { type: "ContainerResource", containerResource: { ...onCpu(60).resource, container: "c0" } },
          { type: "External", external: { metric: { name: "metric-1" }, target } },
        ],
      },
    },
  ]);
  for (const note of [
    "memory metric is left out",
    "becomes an external one",
    "what they scale is not imported",
  ])
    expect(notes).toContain(note);
  expect(text).not.toContain("acme");
  expect(scenario.warnings.join()).toContain("(cpu, metric-1)");
});

test("Jobs and CronJobs stay what they are, and take the time that their kin took", async () => {
  const { objects, notes, scenario, comparison, read } = await imported([
    ...nodes,
    cronJob("report"),
    job("report-29540280", { parallelism: 3 }, complete(900), "report"),
    after(600, pod("report-29540280-1", "acme-1", "Job"), "Succeeded"),
    job("report-29541720", { parallelism: 2, completions: 10, backoffLimit: 1 }, { succeeded: 4 }, "report"),
    ...[1, 2].map((index) => pod(`report-29541720-${index}`, "acme-1", "Job")),
    cronJob("backup"),
    job("backup-29540280", { parallelism: 2, completions: 4 }, complete(200), "backup"),
    cronJob("unseen"),
    pod("stray-1", "acme-1", "Job"),
    { ...job("volcano", {}), apiVersion: "batch.volcano.sh/v1alpha1", spec: { tasks: [] } },
  ]);
  const batch = [...ofKind(objects, "Job"), ...ofKind(objects, "CronJob")];
  expect(
    Object.fromEntries(batch.map((each) => [`${each.kind} ${each.metadata.name}`, timesOn(each)])),
  ).toEqual({
    "Job report-29541720-0": ["runs-for 600s"],
    "Job stray": ["runs-for 31536000s"],
    "CronJob backup": ["runs-for 100s"],
    "CronJob report": ["runs-for 600s"],
    "CronJob unseen": [],
  });
  expect(batch[0].spec).toMatchObject({ parallelism: 2, completions: 6, backoffLimit: 1 });
  expect(batch.at(-1).spec).toMatchObject({
    schedule: "0 2 * * *",
    timeZone: "Europe/Oslo",
    jobTemplate: { spec: { parallelism: 3 } },
  });
  expect([comparison.model, scenario.startAt]).toEqual([comparison.dump, Date.parse(at(600))]);
  expect(read("placement.csv")).toContain("Job/acme/report-29541720-0,2");
  for (const note of [
    /keep running.*: Job acme\/stray/,
    /finish at once.*: CronJob acme\/unseen/,
    /not used: Job acme\/volcano/,
  ])
    expect(notes).toMatch(note);
});

test("a Deployment in mid-rollout stays one if it has an HPA, and each workload's custom metric is its own", async () => {
  const metrics = [
    { type: "Pods", pods: { metric: { name: "rps" }, target: { type: "AverageValue", averageValue: "10" } } },
  ];
  const pods = ["1", "1", "2"].map((cpu, index) => pod(`a-${index}`, "acme-1", "ReplicaSet", { cpu }));
  const { objects, file, load } = await imported([
    ...nodes,
    ...pods,
    controller("Deployment", "a", 3, { cpu: "2" }),
    controller("Deployment", "b", 1),
    ...["a", "b"].map((name) => inAcme(hpa(name, metrics))),
  ]);
  expect(
    ofKind(objects, "Deployment")
      .map(({ spec }) => spec.replicas)
      .sort((a, b) => a - b),
  ).toEqual([1, 3]);
  const steps = ["a", "b"].map(
    (workload) => `  - traffic: { workload: ${workload}, metric: rps, points: [[0s, 9]] }\n`,
  );
  writeFileSync(
    file("out/scenario.yaml"),
    readFileSync(file("out/scenario.yaml"), "utf8").replace(/^steps:\n/m, `$&${steps.join("")}`),
  );
  const { scenario } = await load();
  expect([externalSeriesIn(scenario.steps).map(({ labels }) => labels), scenario.warnings.join()]).toEqual([
    [{ workload: "a" }, { workload: "b" }],
    expect.not.stringContaining("HPA"),
  ]);
});
