import { expect, test } from "vitest";
import { kubernetes } from "../../../src/cloud/grpc/schema.js";
import { configOf, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const id = "NodePool/fixed";
const ready = { allocatable: { cpu: "4" }, conditions: [{ type: "Ready", status: "True" }] };
const member = (name, { labels = {}, spec = {}, status = {} } = {}) => ({
  metadata: {
    name,
    labels: { "kwok-grpc-provider/pool-kind": "NodePool", "kwok.x-k8s.io/controller": "fixed", ...labels },
  },
  spec,
  status: { ...ready, ...status },
});

function coreWith(...nodes) {
  const gpuConfig = { gpuLabelKey: "accelerator", availableGPUTypes: ["l4"] };
  const core = createCore(configOf([template("web")], { nodes: { gpuConfig } }));
  for (const node of nodes) core.observer.upsert(node);
  const groupOf = async (name) => (await core.call("NodeGroupForNode", { node: { name } })).nodeGroup;
  return { ...core, groupOf };
}

test("a NodePool is a group that cannot change, and whose size holds until the next loop", async () => {
  const core = coreWith(member("a"), member("b"), member("b"));
  const sizes = async () => {
    const listed = (await core.call("NodeGroups")).nodeGroups.find((group) => group.id === id);
    const { targetSize } = await core.call("NodeGroupTargetSize", { id });
    return new Set([listed.minSize, listed.maxSize, (await core.groupOf("a")).minSize, targetSize]);
  };
  expect(await sizes()).toEqual(new Set([2]));
  core.observer.upsert(member("c"));
  expect(await sizes()).toEqual(new Set([2]));
  await core.call("Refresh");
  expect(await sizes()).toEqual(new Set([3]));

  const { node } = await core.call("NodeGroupTemplateNodeInfo", { id });
  expect(kubernetes.Node.deserialize(node).status?.allocatable).toEqual({ cpu: { text: "4" } });
  await expect(core.call("NodeGroupIncreaseSize", { id, delta: 1 })).rejects.toThrow(/no node group/);
  await expect(core.call("NodeGroupDeleteNodes", { id, nodes: [{ name: "a" }] })).rejects.toThrow(
    /no node group/,
  );

  core.observer.remove(member("b"));
  core.observer.listed(new Set(["a"]), "1");
  await core.call("Refresh");
  expect(await sizes()).toEqual(new Set([1]));
  core.observer.remove(member("a"));
  await core.call("Refresh");
  expect((await core.call("NodeGroups")).nodeGroups.map((group) => group.id)).toEqual(["web"]);
});

test.each([
  ["is not Ready", { status: { conditions: [] } }],
  ["lacks the GPU that its label promises", { labels: { accelerator: "l4" } }],
  [
    "has a start-up taint",
    { spec: { taints: [{ key: "startup-taint.cluster-autoscaler.kubernetes.io/x" }] } },
  ],
  ["is some provider's", { spec: { providerID: "kwok:a" } }],
])("a node that %s stays without a group", async (_, changes) => {
  const core = coreWith(member("a"), member("a", changes), member("b"));
  expect([(await core.groupOf("a")).id, await core.groupOf("b")]).toMatchObject(["", { id, minSize: 1 }]);
});
