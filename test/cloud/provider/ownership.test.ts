import { expect, test } from "vitest";
import { sizeKey, template } from "../../support/builders.js";
import { cli, cliJson } from "../../support/cli.js";
import { createWorld, startWorld, uniqueName } from "../../support/world.js";

const stranger = (group, { labels = {}, providerID = (name) => `kwok:${name}` } = {}) => {
  const name = uniqueName();
  return {
    metadata: { name, labels, annotations: { [sizeKey("name")]: group } },
    spec: { providerID: providerID(name) },
  };
};

test("only our own nodes are counted or deleted, and the built-in provider's are adopted", async () => {
  const id = uniqueName();
  const world = await createWorld({ templates: [template(id, { desired: 5 })] });
  const owner = (name) => ({ "kwok-grpc-provider/owner": name });
  const foreign = await Promise.all(
    [
      stranger(id, { labels: owner("someone-else") }),
      stranger(id, { labels: owner(world.name), providerID: () => "aws:///i-1" }),
      stranger(id, { providerID: (name) => `kwok://${name}` }),
      stranger(`${id}-other`),
    ].map(world.addStranger),
  );
  const left = await world.addStranger(stranger(id));
  await world.start();
  await expect.poll(() => world.nodes(id)).toHaveLength(1);
  const [adopted] = await world.settled(id, 1);
  expect(adopted.metadata).toMatchObject({
    uid: left.metadata.uid,
    labels: { "kwok-partition": "a", "kubernetes.io/hostname": left.metadata.name },
  });

  for (const { metadata, spec } of foreign) {
    const node = {
      providerID: spec.providerID,
      name: metadata.name,
      labels: { pool: id },
      annotations: metadata.annotations,
    };
    expect((await world.rpc.call("NodeGroupForNode", { node })).nodeGroup.id).toBe("");
    await world.remove(id, [`kwok:${metadata.name}`]);
  }
  await world.rpc.call("Cleanup");
  await world.settled(id, 0);
  await cli(["cleanup", ...world.flags]);
  for (const { metadata } of foreign)
    expect((await world.node(metadata.name)).metadata.labels).toEqual(metadata.labels);
});

test("in cluster mode real nodes are templates and are only read", async () => {
  const key = uniqueName();
  const world = await createWorld({
    config: { readNodesFrom: "cluster", nodegroups: { fromNodeLabelKey: key } },
  });
  const real = await world.addStranger({
    metadata: { name: key, labels: { [key]: "m5.xlarge" } },
    status: { capacity: { cpu: "7", pods: "9" } },
  });
  await world.start();
  await world.settled("m5.xlarge", 0);
  await world.increase("m5.xlarge", 2);
  expect((await world.settled("m5.xlarge", 2))[0].status.allocatable).toEqual({ cpu: "7", pods: "9" });
  await world.restart();
  await world.rpc.call("Cleanup");
  await world.settled("m5.xlarge", 0);
  expect(await world.node(key)).toEqual(real);
});

test("stopping deletes nothing, a restart adopts, and an outside deletion lowers the target", async () => {
  const world = await startWorld();
  await world.increase("web", 4);
  const nodes = await world.settled("web", 4);
  await world.restart();
  expect(await world.target("web")).toBe(4);
  expect(await world.settled("web", 4)).toEqual(nodes);
  await world.kube.text("DELETE", `/api/v1/nodes/${nodes[0].metadata.name}`);
  await world.settled("web", 3);
});

test("Cleanup deletes what existed, spares later launches, and pauses top-ups until Refresh", async () => {
  const world = await startWorld({ templates: [template("web"), template("base", { min: 2 })] });
  await world.increase("web", 20);
  await world.settled("base", 2);
  await world.rpc.call("Cleanup");
  await world.increase("web", 1);
  await world.settled("web", 1);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await world.settled("base", 0);
  await world.rpc.call("Refresh");
  await world.settled("base", 2);
});

test("--on-cleanup keep ignores Cleanup", async () => {
  const world = await startWorld({
    templates: [template("web", { desired: 2 })],
    flags: { onCleanup: "keep" },
  });
  await world.settled("web", 2);
  await world.rpc.call("Cleanup");
  expect(await world.target("web")).toBe(2);
});

test("the cleanup command warns of a provider that runs, and of state that is elsewhere", async () => {
  const world = await startWorld({ templates: [template("web", { min: 1 })] });
  const [first] = await world.settled("web", 1);
  const warning = async (...args) => (await cli(["cleanup", ...world.flags, ...args])).stderr;
  expect(await warning("--dry-run", "-n", "kube-system")).toContain("no state in namespace kube-system");
  expect(await warning("--dry-run", "--stop-deployment=provider")).not.toContain("warning");
  expect(await warning()).toContain(`has not been seen to stop (process ${process.pid} on`);
  await expect
    .poll(async () => (await world.settled("web", 1))[0].metadata.name)
    .not.toBe(first.metadata.name);
  await world.provider.stop();
  expect(await warning()).not.toContain("warning");
});

test("the cleanup command removes nodes and state, but not in a dry run", async () => {
  const world = await startWorld({ templates: [template("web", { min: 3 })] });
  await world.settled("web", 3);
  await world.provider.stop();
  const { objects } = await cliJson(["cleanup", "--dry-run", ...world.flags]);
  expect(objects).toHaveLength(4);
  expect(await cliJson(["cleanup", ...world.flags])).toEqual({ dryRun: false, objects });
  expect((await cliJson(["cleanup", ...world.flags])).objects).toEqual([]);
});
