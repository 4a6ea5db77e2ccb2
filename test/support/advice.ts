import { sampleRun } from "../../src/testbed/advice/evidence/samples.js";
import { evidenceOf } from "../../src/testbed/advice/evidence/evidence.js";
import { configOf } from "../../src/cloud/config/input.js";
import { effectiveRequests } from "../../src/kube/pod-requests.js";
import { readFlags } from "../../src/autoscaler/flags.js";
import { allSteps } from "../../src/testbed/input/scenario/step.js";
import { loadScenario } from "../../src/testbed/input/scenario/scenario.js";
import { podTemplateOf, sizeOf } from "../../src/testbed/input/workload/workload.js";
import { measuredSpanOf } from "../../src/testbed/judge/result/result-schema.js";
import { groupFacts } from "../../src/testbed/run/observe/group-facts.js";
import { labInput } from "../../src/testbed/run/target/lab-target.js";
import { settings, yamlOf } from "./builders.js";
import { scratch } from "./cli.js";
import { story } from "./events.js";

export const group = (name, { type = "x", cpu = 4, min = 0, max = 50, labels = {} } = {}) => ({
  kind: "Node",
  metadata: {
    name,
    labels: { pool: name, "node.kubernetes.io/instance-type": type, ...labels },
    annotations: {
      "cluster-autoscaler.kwok.nodegroup/min-count": min,
      "cluster-autoscaler.kwok.nodegroup/max-count": max,
      "kwok-grpc-provider/cloud-name": `eks-${name}.1`,
    },
  },
  status: { capacity: { cpu, memory: `${4 * cpu}Gi`, pods: 110 } },
});

export const workload = (
  name,
  replicas,
  cpu,
  { kind = "Deployment", annotations = {}, own = {}, ...spec }: any = {},
) => ({
  apiVersion: "apps/v1",
  kind,
  metadata: { name, namespace: "shop", annotations: own },
  spec: {
    replicas,
    template: {
      metadata: { labels: { app: name }, annotations },
      spec: { containers: [{ name: "app", resources: { requests: { cpu, memory: "1Gi" } } }], ...spec },
    },
  },
});

export const modelOf = ({
  groups = [group("web")],
  prices = {},
  priceFile,
  objects,
  steps = [{ sleep: "30m" }],
  ...rest
}: any) => ({
  provider: {
    config: { ...settings(), nodegroups: { fromNodeLabelKey: "pool" }, nodes: { skipTaint: true } },
    templates: groups,
    prices: priceFile,
    simulation: {
      groups: Object.fromEntries(Object.entries(prices).map(([id, pricePerHour]) => [id, { pricePerHour }])),
    },
  },
  setup: [{ apply: objects }],
  steps,
  ...rest,
});

/**
 * Writes the events of a run in which nothing moves. Pods go on nodes of the first group by first fit, at most `perNode` on
 * each. Each named step has one more pod for a moment, which waits for `wait` seconds.
 */
export async function paperRun(
  scenario,
  { perNode = Infinity, wait = 10, bornAt = 0, spareSeconds = 0 } = {},
) {
  const groups = groupFacts(configOf(await labInput(scenario, () => {})), "me");
  const { thresholds, autoscalerFlags } = scenario;
  const run = story({
    groups,
    hasSetup: true,
    thresholds,
    autoscalerFlags,
    versions: { autoscaler: "1.30.0" },
  });
  const [{ id: groupId, allocatable, pricePerHour, min }] = groups;
  const nodes: { name: string; cpu: number; pods: number }[] = [];
  function addNode() {
    const name = `n${nodes.length}`;
    run.emit(bornAt, "node", { name, group: groupId, pricePerHour, allocatable });
    run.emit(bornAt, "node-state", { name, isReady: true, taints: [], marks: {} });
    return nodes[nodes.push({ name, cpu: 0, pods: 0 }) - 1];
  }
  let now = 0;
  for (const { title, name, isSetup, seconds = 0, workloads = [], ...step } of scenario.steps) {
    run.emit(now, "step", { title, name, isSetup, startsPhase: name !== undefined });
    if (!isSetup && run.history.beganSettled === undefined) run.emit(now, "measuring", { isSettled: true });
    for (const each of workloads) {
      const {
        spec: { minAvailable, maxUnavailable, selector },
      } = each.manifest;
      if (each.kind === "PodDisruptionBudget")
        run.emit(now, "budget", {
          id: `shop/${each.name}`,
          allowed: minAvailable ? 0 : maxUnavailable,
          ...selector,
        });
      const { metadata, spec }: any = podTemplateOf(each) ?? {};
      if (!spec) continue;
      const requests = { cpu: 0, ...Object.fromEntries(effectiveRequests(spec)) };
      run.emit(now, "wanted", { workload: each.name, count: sizeOf(each), cpu: requests.cpu });
      for (let index = 0; index < sizeOf(each)!; index++) {
        const node =
          nodes.find(({ cpu, pods }) => cpu + requests.cpu <= allocatable.cpu && pods < perNode) ?? addNode();
        Object.assign(node, { cpu: node.cpu + requests.cpu, pods: node.pods + 1 });
        run.pod(bornAt, `shop/${each.name}-${index}`, {
          workload: each.name,
          requests,
          labels: metadata.labels,
          nodeSelector: spec.nodeSelector,
          priority: spec.priority,
          controller: each.kind === "Deployment" ? "ReplicaSet" : each.kind,
          safeToEvict: metadata.annotations?.["cluster-autoscaler.kubernetes.io/safe-to-evict"],
        } as any);
        run.bind(bornAt, `shop/${each.name}-${index}`, node.name);
      }
    }
    while (nodes.length < min) addNode();
    for (const { task } of allSteps([step as any]).filter((each) => each.task.do === "usage") as any[])
      run.emit(now, "usage", { workload: task.workload.name, resource: task.resource, points: task.points });
    if (name) {
      run.pod(now, `shop/${now}`, { workload: "visitor", requests: { cpu: 0.01 } } as any);
      run.bind(now + wait, `shop/${now}`, "n0");
      run.emit(now + wait + 1, "pod-ended", { id: `shop/${now}`, how: "succeeded" });
    }
    if (name === "day" && spareSeconds > 0) {
      run.emit(now + 200, "node", { name: "spare", group: groupId, pricePerHour, allocatable });
      run.emit(now + 200, "node-state", {
        name: "spare",
        isReady: true,
        taints: ["DeletionCandidateOfClusterAutoscaler"],
        marks: {},
      });
      run.emit(now + 200 + spareSeconds, "node-gone", { name: "spare" });
    }
    run.emit((now += isSetup ? 1 : seconds), "step-end");
  }
  return { result: run.end(now), events: run.events };
}

export const flagsOf = (scenario) => readFlags(scenario.autoscalerFlags);

export async function evidenceFor(model, options = {}, files = {}) {
  const scenario = await loadScenario(scratch({ "s.yaml": yamlOf(modelOf(model)), ...files })("s.yaml"));
  const { result, events } = await paperRun(scenario, options);
  const span = measuredSpanOf(result)!;
  return evidenceOf(
    { result, span, ...(await sampleRun(events, span)) },
    scenario,
    await labInput(scenario, () => {}),
  );
}
