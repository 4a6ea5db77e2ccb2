import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { diceFor } from "../../src/fleet/random.js";
import { listAndWatch } from "../../src/kube/watch.js";
import { template } from "../support/builders.js";
import { serve } from "../support/cli.js";
import { runsSlowTests } from "../support/slow.js";
import { createWorld, startWorld } from "../support/world.js";

const kills = runsSlowTests ? 20 : 5;

test(`${kills} kills at seeded moments lose and double no node`, async () => {
  const delay = { min: "0", max: "150ms" };
  const world = await createWorld({
    templates: [template("web", { max: 1000, desired: 5 })],
    config: { simulation: { defaults: { bootDelay: delay, deleteDelay: delay } } },
  });
  const everCreated = new Set();
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const query = { labelSelector: `kwok-grpc-provider/owner=${world.name}` };
  await listAndWatch(world.kube, {
    path: "/api/v1/nodes",
    query,
    signal: watching.signal,
    upsert: (node) => everCreated.add(node.metadata.uid),
    remove() {},
    listed() {},
  });

  const wanted = new Set<string>();
  let launched = 5;
  const start = async () => {
    const provider = await serve([...world.flags, "--listen=127.0.0.1:0"]);
    world.connect(provider.address);
    return provider;
  };
  for (let round = 0; round < kills; round++) {
    const dice = diceFor(1, "kills", round);
    const provider = await start();
    const delta = 1 + Math.floor(dice("delta") * 30);
    await world.increase("web", delta);
    launched += delta;
    const instances = await world.instances("web");
    for (const {
      id,
      status: { state },
    } of instances)
      if (state !== 3) wanted.add(id);
    const doomed = instances
      .filter((instance, index) => instance.status.state === 1 && dice(`delete ${index}`) < 0.2)
      .map(({ id }) => id);
    await world.remove("web", doomed);
    for (const id of doomed) wanted.delete(id);
    await sleep(dice("moment") ** 2 * 400);
    await provider.kill("SIGKILL");
  }
  await start();
  const nodes = await world.settled("web", wanted.size);
  expect(new Set(nodes.map(({ spec }) => spec.providerID))).toEqual(wanted);
  await expect.poll(() => everCreated.size).toBe(launched);
});

test("a request that cannot be recorded fails and changes nothing", async () => {
  const world = await createWorld({ templates: [template("web", { desired: 1 })] });
  const proxy = await world.startBehindProxy();
  await world.settled("web", 1);
  proxy.fault = ({ method }) => (method === "PATCH" ? 403 : undefined);
  await expect(world.increase("web", 3)).rejects.toMatchObject({ code: status.UNAVAILABLE });
  await expect(world.remove("web", await world.ids("web"))).rejects.toMatchObject({
    code: status.UNAVAILABLE,
  });
  await world.restart();
  await world.settled("web", 1);
});

test("a deleted state ConfigMap is written again", async () => {
  const world = await startWorld({ config: { simulation: { defaults: { bootDelay: "1h" } } } });
  await world.increase("web", 1);
  await world.kube.text(
    "DELETE",
    `/api/v1/namespaces/${world.name}/configmaps/kwok-grpc-provider-state-${world.name}`,
  );
  await world.increase("web", 2);
  await world.restart();
  expect(await world.target("web")).toBe(3);
});

test("a call that runs out of time behind another write takes no effect when the API server comes back", async () => {
  const world = await createWorld();
  const proxy = await world.startBehindProxy();
  let resume = () => {};
  const stall = new Promise<void>((resolve) => (resume = resolve));
  proxy.fault = ({ method }) => (method === "PATCH" ? stall : undefined);
  const increase = (delta, timeoutMs) =>
    world.rpc.call("NodeGroupIncreaseSize", { id: "web", delta }, timeoutMs);
  const calls = [
    increase(1, 30_000),
    sleep(2000).then(() => increase(10, 3000)),
    sleep(2000).then(() => increase(2, 30_000)),
  ];
  const outcomes = Promise.allSettled(calls);
  await expect(calls[1]).rejects.toMatchObject({ code: status.UNAVAILABLE });
  resume();
  expect((await outcomes).map((outcome) => outcome.status)).toEqual(["rejected", "rejected", "fulfilled"]);
  await world.settled("web", 2);
  await world.restart();
  await world.settled("web", 2);
});

test("writes that are refused for good do not hold up another group's", async () => {
  const world = await createWorld({ templates: [template("stuck", { desired: 150 }), template("web")] });
  const proxy = await world.startBehindProxy();
  await world.settled("stuck", 150);
  proxy.fault = ({ method }) => (method === "DELETE" ? 403 : undefined);
  await world.remove("stuck", await world.ids("stuck"));
  const deletes = () => proxy.requests.filter(({ method }) => method === "DELETE").length;
  await expect.poll(deletes, { timeout: 120_000 }).toBeGreaterThan(150 * 6);
  // By now each waits for seconds. Counted in requests, the new node must not queue behind a round of them.
  const before = deletes();
  await world.increase("web", 1);
  await world.settled("web", 1);
  expect(deletes() - before).toBeLessThan(110);
  proxy.fault = () => undefined;
  await world.settled("stuck", 0);
});
