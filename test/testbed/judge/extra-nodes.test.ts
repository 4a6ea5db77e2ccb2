import { expect, test } from "vitest";
import { mendLateness } from "../../../src/testbed/judge/explain/late-resources.js";
import { groupFacts, names, story } from "../../support/events.js";
import { text } from "../../support/explain.js";

const gpu = "nvidia.com/gpu";

/** One pod waits on a Ready node without its GPU, and `later` more come before the next scale-up. */
function summaryWith(later: number, requests: object, count: number) {
  const allocatable = { ...groupFacts("").allocatable, [gpu]: 1 };
  const run = story({
    groups: [groupFacts("web", { allocatable, behaviour: { resourceDelay: { [gpu]: 1 } } })],
  });
  run.step(0, "load");
  run.pod(1, "first", { requests: { [gpu]: 1 } } as any);
  run.node(60, "n", { marks: { "kwok-grpc-provider/late-resources": `${gpu}=1/1@2030-01-01T00:00:00Z` } });
  for (const id of names("later", later)) run.pod(65, id, { requests } as any);
  run.emit(70, "decision", {
    channel: "log",
    kind: "scale-up",
    group: "web",
    count,
    reason: "",
    message: "",
  });
  return run.end(100).summary.join(" ");
}

test.each([
  [0, {}, 1, "for 1 extra node,"],
  [10, { [gpu]: 1 }, 11, "for up to 1 extra node,"],
  [1, { cpu: 3 }, 1, "for up to 1 extra node,"],
])("with %i later pods of %j, a scale-up of %i is said to be %s", (later, requests, count, words) => {
  expect(summaryWith(later, requests, count)).toContain(words);
});

test("the pods of four late nodes may each have brought a larger one", () => {
  const withGpus = (id, count) =>
    groupFacts(id, {
      allocatable: { ...groupFacts("").allocatable, [gpu]: count },
      behaviour: { resourceDelay: { [gpu]: 1 } },
    });
  const run = story({ groups: [withGpus("web", 1), withGpus("large", 4)] });
  run.step(0, "load");
  for (const id of names("pod", 4)) run.pod(1, id, { requests: { [gpu]: 1 } } as any);
  for (const name of names("n", 4))
    run.node(60, name, { marks: { "kwok-grpc-provider/late-resources": `${gpu}=1/1@2030-01-01T00:00:00Z` } });
  run.emit(70, "decision", {
    channel: "log",
    kind: "scale-up",
    group: "large",
    count: 4,
    reason: "",
    message: "",
  });
  expect(run.end(100).summary.join(" ")).toContain("for up to 4 extra nodes,");
});

test("the GPU label is advised only for GPUs that every release knows", () => {
  expect(mendLateness([gpu])).toContain("GPU label");
  for (const name of ["amd.com/gpu", "aws.amazon.com/neuron"])
    expect(mendLateness([name])).toContain("--startup-taint");
});

const lateGpu = { "kwok-grpc-provider/late-resources": `${gpu}=1/1@2030-01-01T00:00:00Z` };
const gpuGroup = groupFacts("web", {
  allocatable: { cpu: 4, [gpu]: 1 },
  behaviour: { resourceDelay: { [gpu]: 1 } },
});
const scaleUp = (run, at, count, group = "web") =>
  run.emit(at, "decision", {
    channel: "log",
    kind: "scale-up",
    group,
    count,
    reason: "",
    message: String(at),
  });
const advertising = (id, advertised, more = {}) =>
  groupFacts(id, { advertised: { ...groupFacts(id), ...advertised }, ...more });

test("a node whose times are in whole seconds is not the cause of its own scale-up", () => {
  const run = story({ groups: [gpuGroup] });
  run.pod(1, "default/p", { requests: { [gpu]: 1 } } as any);
  for (const name of ["a", "b"]) run.node(10, name, { marks: lateGpu });
  for (const at of [10.2, 10.7]) scaleUp(run, at, 1);
  expect(text(run, "group/web")).toContain("for 1 extra node");
  expect(text(run, "node/a")).not.toContain("extra");
});

test("a pod that has run is told how long it waited for a late resource", () => {
  const run = story({ groups: [gpuGroup] });
  run.pod(1, "default/p", { requests: { [gpu]: 1 } } as any);
  run.node(60, "n", { marks: lateGpu });
  run.emit(240, "node-state", { name: "n", isReady: true, taints: [], marks: {} });
  run.bind(241, "default/p", "n");
  expect(text(run, "pod/p")).toContain(`for 3 min of its wait, n was Ready and did not offer its ${gpu} yet`);
});

test("a pod that has run is told of the template that first kept it waiting", () => {
  const run = story({ groups: [advertising("web", { allocatable: { cpu: 1 } })] });
  run.pod(1, "default/p", { requests: { cpu: 2 } });
  run.emit(300, "groups", { groups: [groupFacts("web")] });
  run.node(330, "n");
  run.bind(331, "default/p", "n");
  expect(text(run, "pod/p")).toContain(
    "at first the autoscaler passed over web, as the group's template did not fit it: too little cpu",
  );
});

test("a pod that fits only a template is told so, however far that group is", () => {
  const run = story({
    groups: [...names("g", 5).map((id) => groupFacts(id)), advertising("web", { labels: { disk: "ssd" } })],
  });
  run.pod(1, "default/p", { nodeSelector: { disk: "ssd" } } as any);
  expect(text(run, "pod/p")).toContain(
    "the template of web fits it, but that group's nodes do not: no label disk=ssd",
  );
});

test("a template that is too small brings extra nodes, and a higher maximum is not advised", () => {
  const run = story({ groups: [advertising("web", { allocatable: { cpu: 2 } }, { max: 6 })] });
  run.emit(1, "shape", { id: 0, shape: { requests: { cpu: 1.5 } } });
  for (const id of names("default/p", 8)) run.emit(1, "pod", { id, shape: 0, workload: "app" });
  scaleUp(run, 10, 6);
  for (const name of names("n", 6)) run.node(40, name);
  expect(text(run, "group/web")).toContain(
    "for 2 extra nodes, beyond what pods needed, as the group's template has room for 1 of the pods of app, and a node for 2",
  );
  expect(text(run, "group/web")).not.toContain("Raise it");
});

test("the summary tells of the dearest extra nodes, and says that there are more", () => {
  const ids = names("g", 4);
  const run = story({
    groups: ids.map((id, index) => advertising(id, { labels: { disk: "ssd" } }, { pricePerHour: index })),
  });
  run.pod(1, "default/p", { nodeSelector: { disk: "ssd" } } as any);
  for (const id of ids) scaleUp(run, 10, 1, id);
  expect(run.end(60).summary.join(" ")).toMatch(/asked g3 .*asked g2 .*asked g1 .*1 more such case/);
});

test("pods that need a node each make no node extra", () => {
  const run = story({ groups: [advertising("web", { allocatable: { cpu: 3 } })] });
  run.emit(1, "shape", { id: 0, shape: { requests: { cpu: 1 }, hasHostPorts: true } });
  for (const id of names("default/p", 4)) run.emit(1, "pod", { id, shape: 0, workload: "app" });
  scaleUp(run, 10, 4);
  expect(text(run, "group/web")).not.toContain("extra");
});
