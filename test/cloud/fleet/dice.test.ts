import { expect, test } from "vitest";
import { reconfigure } from "../../../src/cloud/fleet/reconfigure.js";
import { stepsOf } from "../../../src/cloud/fleet/steps.js";
import { configOf, sizeKey, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const withDefaults = (defaults, sizes = {}) =>
  configOf([template("web", { max: 5000, ...sizes })], { simulation: { defaults } });
const [calm, stormy] = [withDefaults({}), withDefaults({ interruption: { meanLifetime: "60s" } })];

const node = (name) => ({
  metadata: {
    name,
    uid: name,
    labels: { "kwok-grpc-provider/owner": "me" },
    annotations: { [sizeKey("name")]: "web" },
  },
  spec: { providerID: `kwok:${name}` },
});

test.each(["a new rate", "a restart"])(
  "after %s the survivors are as likely to go as before",
  async (cause) => {
    let [now, ledger] = [1, undefined];
    let alive = Array.from({ length: 1000 }, (_, index) => `web-x-${index}`);
    function start(config) {
      const core = createCore(config, { now: () => now, save: async (text) => void (ledger = text) });
      for (const name of alive) core.observer.upsert(node(name));
      core.restore(ledger);
      return core;
    }
    let core = start(stormy);
    for (let round = 0; round < 3; round++) {
      await core.committer.maintain();
      now += 30_000;
      const before = alive.length;
      alive = alive.filter((name) => stepsOf(core.fleet, name)[0].at > now);
      expect(Math.abs(alive.length / before - Math.exp(-0.5))).toBeLessThan(0.08);
      if (cause === "a restart") core = start(stormy);
      else for (const config of [calm, stormy]) reconfigure(core.fleet, core.observer, config);
    }
  },
);

test("what the autoscaler's launches meet does not depend on how often top-ups were retried first", async () => {
  async function fates(retries) {
    let now = 0;
    const core = createCore(withDefaults({ launchErrorRate: 0.5 }, { min: 20 }), { now: () => now });
    for (let retry = 0; retry < retries; retry++) await core.committer.maintain().then(() => (now += 60_000));
    await core.call("NodeGroupIncreaseSize", { id: "web", delta: 30 });
    return [...core.fleet.instances.values()].slice(-30).map(({ life }) => life.state);
  }
  expect(new Set(await fates(1))).toEqual(new Set(["launching", "failed"]));
  expect(await fates(4)).toEqual(await fates(1));
});

test("a group stops growing before its list would pass the autoscaler's 4 MiB", async () => {
  const id = "a-group-with-a-very-long-name-indeed";
  const config = configOf([template(id, { max: 200_000 })], {
    simulation: { quotas: { none: { groups: [id], nodes: 0 } } },
  });
  const core = createCore(config, { maxNodes: 200_000 });
  await core.call("NodeGroupIncreaseSize", { id, delta: 50_000 });
  await core.call("NodeGroupIncreaseSize", { id, delta: core.fleet.group(id).listRoom });
  await expect(core.call("NodeGroupIncreaseSize", { id, delta: 1 })).rejects.toThrow(/4 MiB/);
  expect(
    (await core.raw("NodeGroupNodes", Buffer.from(`\n${String.fromCharCode(id.length)}${id}`))).length,
  ).toBeLessThan(4 * 2 ** 20);
});
