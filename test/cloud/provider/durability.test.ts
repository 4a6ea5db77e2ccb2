import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { killRounds, killSimulation } from "../../../bench/kill-rounds.js";
import { template } from "../../support/builders.js";
import { serve } from "../../support/cli.js";
import { runsSlowTests } from "../../support/slow.js";
import { createWorld, startWorld } from "../../support/world.js";

const kills = runsSlowTests ? 20 : 5;

test(`${kills} kills at seeded moments lose and double no acknowledged request`, async () => {
  const world = await createWorld({
    templates: [template("web", { max: 1000 })],
    config: { simulation: killSimulation },
  });
  const start = () => serve([...world.flags, "--listen=127.0.0.1:0"]);
  const outcome = await killRounds({
    start,
    kube: world.kube,
    namespace: world.name,
    owner: world.name,
    id: "web",
    kills,
    seed: 2,
  });
  expect(outcome.faults).toEqual([]);
  expect(Math.min(outcome.acknowledged, outcome.choices)).toBeGreaterThan(0);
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
