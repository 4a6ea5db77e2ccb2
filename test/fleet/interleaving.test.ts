import fc from "fast-check";
import { expect, test } from "vitest";
import { createReconciler } from "../../src/fleet/reconciler.js";
import { nextStep } from "../../src/fleet/steps.js";
import { configOf, template } from "../support/builders.js";
import { createCore } from "../support/model.js";

const config = configOf([template("a", { max: 12 }), template("b", { min: 2, max: 6 })], {
  partitions: ["p", "q"],
  simulation: { groups: { b: { bootDelay: { min: "0", max: "2s" }, deleteDelay: "1s" } } },
});
const turn = () => new Promise(setImmediate);

/** The fleet's ports, with every write, reply and event held back until the test lets it through. */
function createRun() {
  const nodes = new Map<string, any>();
  let [version, now] = [0, 0];
  let ledger, core;
  let writes: any[] = [];
  let replies: any[] = [];
  let events: any[] = [];
  let timers: any[] = [];
  // What callers were told: launches that must have a node in the end, and deletions that must not.
  const [promised, dropped] = [new Set<string>(), new Set<string>()];

  const write = (effect) => new Promise<any>((resolve, reject) => writes.push({ effect, resolve, reject }));
  const erase = (name) => {
    if (nodes.has(name)) events.push(["remove", nodes.get(name), ++version]);
    nodes.delete(name);
  };
  const writer: any = {
    create: (node) =>
      write((rejects) => {
        const { name } = node.metadata;
        if (rejects && !nodes.has(name)) return (promised.delete(name), { rejected: "no" });
        if (!nodes.has(name)) {
          nodes.set(name, {
            ...node,
            metadata: { ...node.metadata, uid: `u${++version}`, resourceVersion: `${version}` },
          });
          events.push(["upsert", nodes.get(name), version]);
        }
        return { version: nodes.get(name).metadata.resourceVersion };
      }),
    delete: (name, uid) => write(() => (!uid || nodes.get(name)?.metadata.uid === uid) && erase(name)),
  };

  function relist() {
    events = [];
    for (const node of nodes.values()) core.observer.upsert(node);
    core.observer.listed(new Set(nodes.keys()), `${version}`);
  }

  let reconciler;
  function start() {
    reconciler?.stop();
    [writes, replies, timers] = [[], [], []];
    const own = createReconciler({
      writer,
      concurrency: 3,
      now: () => now,
      nextStep: (name) => nextStep(core.fleet, name),
      retryDelayMs: () => 100,
      after(delayMs, action) {
        const timer = { at: now + delayMs, action };
        timers.push(timer);
        return () => void (timers = timers.filter((other) => other !== timer));
      },
    });
    reconciler = own;
    core = createCore(config, {
      now: () => now,
      wake: (name) => own.wake(name),
      save: (text) => write(() => (ledger = text)),
    });
    relist();
    core.restore(ledger);
    own.start();
  }
  start();

  const take = (list, index) => list.splice(index % (list.length || 1), 1)[0];
  const members = (id) => [...core.fleet.group(id).instances.keys()];
  const call = (method, request, onSuccess = () => {}) =>
    void core.call(method, request).then(onSuccess, () => {});
  // A request that was not acknowledged may or may not take effect.
  const unsure = (names) => names.forEach((name) => promised.delete(name));
  const actions = {
    increase: (n, id) =>
      call("NodeGroupIncreaseSize", { id, delta: 1 + (n % 4) }, () => {
        const [name, { life }] = [...core.fleet.group(id).instances].at(-1);
        if (life.state === "launching" && !life.topUp && !isShrinking.has(id)) promised.add(name);
      }),
    delete(n, id) {
      const names = members(id).filter((_, index) => (n >> index) & 1);
      unsure(names);
      const request = { id, nodes: names.map((name) => ({ providerID: `kwok:${name}` })) };
      call("NodeGroupDeleteNodes", request, () => names.forEach((name) => dropped.add(name)));
    },
    decrease(n, id) {
      isShrinking.add(id);
      unsure(members(id));
      call("NodeGroupDecreaseTargetSize", { id, delta: -1 - (n % 3) });
    },
    cleanup() {
      ["a", "b"].forEach((id) => isShrinking.add(id));
      promised.clear();
      call("Cleanup", {});
    },
    refresh: () => call("Refresh", {}),
    maintain: () => void core.committer.maintain().catch(() => {}),
    land(n, _id?, rejects = false) {
      const pending = take(writes, n);
      if (pending) replies.push({ ...pending, result: pending.effect(rejects) });
    },
    reject: (n) => actions.land(n, "", true),
    fail: (n) => take(writes, n)?.reject(new Error("500")),
    reply(n) {
      const pending = take(replies, n);
      pending?.resolve(pending.result);
    },
    loseReply: (n) => take(replies, n)?.reject(new Error("reset")),
    event() {
      const [type, node] = events.shift() ?? [];
      if (type) core.observer[type](node);
    },
    deleteFromOutside(n) {
      const name = take([...nodes.keys()], n);
      promised.delete(name);
      erase(name);
    },
    tick(n) {
      now += n * 10;
      const due = timers.filter(({ at }) => at <= now);
      timers = timers.filter(({ at }) => at > now);
      for (const { action } of due) action();
    },
    relist,
    restart: start,
  };
  const isShrinking = new Set();

  async function settle() {
    for (let quiet = 0; quiet < 3; quiet++) {
      actions.refresh();
      actions.maintain();
      actions.tick(10_000);
      await turn();
      while (writes.length + replies.length + events.length + timers.length > 0) {
        for (const action of [actions.land, actions.reply, actions.event, actions.tick]) action(100);
        await turn();
      }
      for (const { name, groupId: id, life } of core.fleet.instances.values()) {
        if (life.state !== "failed") continue;
        // As the autoscaler does.
        call("NodeGroupDeleteNodes", { id, nodes: [{ providerID: `kwok:${name}` }] });
        promised.delete(name);
        quiet = -1;
      }
    }
  }
  return { actions, settle, nodes, promised, dropped, fleet: () => core.fleet };
}

test("any interleaving of calls, events, failures and restarts ends with target = instances = our nodes", async () => {
  const common = ["increase", "land", "land", "reply", "reply", "event"];
  const names = [...Object.keys(createRun().actions), ...common, ...common, ...common];
  const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(255), fc.constantFrom("a", "b")), {
    maxLength: 150,
    size: "max",
  });
  let nodesSeen = 0;
  await fc.assert(
    fc.asyncProperty(steps, async (sequence) => {
      const run = createRun();
      for (const [action, n, id] of sequence) {
        run.actions[action](n, id);
        await turn();
      }
      await run.settle();
      const fleet = run.fleet();
      expect(new Set(fleet.instances.keys())).toEqual(new Set(run.nodes.keys()));
      for (const group of fleet.groups.values()) {
        expect([group.target, group.counts.running]).toEqual([group.instances.size, group.instances.size]);
        expect(group.target).toBeGreaterThanOrEqual(group.min);
      }
      expect([...run.promised].filter((name) => !run.nodes.has(name))).toEqual([]);
      expect([...run.dropped].filter((name) => run.nodes.has(name))).toEqual([]);
      nodesSeen += run.nodes.size;
    }),
    { seed: 20_261, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  );
  expect(nodesSeen).toBeGreaterThan(3000);
});
