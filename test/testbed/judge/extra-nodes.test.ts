import { expect, test } from "vitest";
import { mendLateness } from "../../../src/testbed/judge/explain/late-resources.js";
import { groupFacts, names, story } from "../../support/events.js";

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
