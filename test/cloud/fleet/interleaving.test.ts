import fc from "fast-check";
import { expect, test } from "vitest";
import { placeIn } from "../../../src/cloud/config/offerings.js";
import { unpackNames } from "../../../src/cloud/fleet/name-ranges.js";
import { createReconciler } from "../../../src/cloud/fleet/reconciler.js";
import { reconfigure } from "../../../src/cloud/fleet/reconfigure.js";
import { stepsOf } from "../../../src/cloud/fleet/steps.js";
import { configOf, namedTemplate, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const [a, b] = [template("a", { max: 24 }), template("b", { min: 2, max: 12 })];
const slow = { bootDelay: { min: "0", max: "2s" }, deleteDelay: "1s", readyDelay: "1s" };
const offerings = [
  { zones: ["x", "y"], capacity: 9 },
  { template: "large", zones: ["y", "z"] },
];
const large = namedTemplate("large", "b", { resources: { cpu: "8" } });
const variant = (templates, groups, zones = {}) =>
  configOf([...templates, large], {
    partitions: ["p", "q"],
    simulation: { groups: { ...groups, b: { ...slow, offerings } }, zones },
  });
const startupTaints = [{ key: "agent", for: { min: "0", max: "3s" } }];
const configs = {
  calm: variant([a, b], { a: { startupTaints } }),
  stormy: variant(
    [a, b],
    { a: { interruption: { meanLifetime: "3s", notice: "500ms" } } },
    { x: { capacity: 0 } },
  ),
  withoutA: variant([b], {}),
};
const turn = () => new Promise(setImmediate);

/** The fleet's ports, with every write, reply and event held back until the test lets it through. */
function createRun() {
  const nodes = new Map<string, any>();
  let [version, now] = [0, 0];
  let ledger, core;
  let config = configs.calm;
  let shrinking = 0;
  let launched: string[][] = [];
  const excused = new Set<string>();
  const reached = new Set<string>();
  // Where each launch was bound for when it was acknowledged.
  const chosen = new Map<string, string>();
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
    patch: (name, { metadata }) =>
      write(() => {
        reached.add("delayed readiness");
        edit(name, (taints) => taints, metadata.annotations);
      }),
    changeTaints: (name, change, annotations) =>
      write(() => {
        reached.add(annotations ? "lifted taint" : "notice");
        if (!annotations) promised.delete(name);
        edit(name, change, annotations);
      }),
  };
  function edit(name, change, extra) {
    const node = nodes.get(name);
    if (!node) return;
    const entries = Object.entries({ ...node.metadata.annotations, ...extra });
    const annotations = Object.fromEntries(entries.filter(([, value]) => value !== null));
    const spec = { ...node.spec, taints: change(node.spec.taints) };
    nodes.set(name, { ...node, spec, metadata: { ...node.metadata, annotations } });
    events.push(["upsert", nodes.get(name), ++version]);
  }

  // A group that is removed gives up its launches.
  function dropLaunchesOfRemovedGroup() {
    if (config !== configs.withoutA) return;
    for (const name of promised)
      if (name.startsWith("a-") && core.fleet.instances.get(name)?.life.state !== "running")
        promised.delete(name);
  }

  function relist() {
    events = [];
    for (const node of nodes.values()) core.observer.upsert(node);
    core.observer.listed(new Set(nodes.keys()), `${version}`);
  }

  let reconciler;
  function start() {
    reconciler?.stop();
    [writes, replies, timers, launched, shrinking] = [[], [], [], [], 0];
    const own = createReconciler({
      writer,
      concurrency: 3,
      now: () => now,
      stepsOf: (name) => stepsOf(core.fleet, name),
      onFailure: (_, failures) => ({ waitMs: 100, isServerWide: failures % 2 === 0 }),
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
      save(text) {
        // A decrease or a cleanup chooses its own victims, and may take effect even if it is never acknowledged.
        for (const { deletions = [] } of shrinking > 0 ? JSON.parse(text).groups : [])
          unsure([...unpackNames(deletions)]);
        return write(() => (ledger = text));
      },
      report({ type, group: id, count }) {
        reached.add(type);
        if (type !== "scale-up") return;
        const group = core.fleet.group(id);
        launched.push(
          Array.from({ length: count }, (_, back) => group.nameOf(type, group.serials[type] - back)),
        );
      },
    });
    relist();
    core.restore(ledger);
    for (const { name, groupId, life } of core.fleet.instances.values())
      if (groupId === "b" && life.state === "launching" && chosen.has(name)) reached.add("restored choice");
    dropLaunchesOfRemovedGroup();
    own.start();
  }
  start();

  const take = (list, index) => list.splice(index % (list.length || 1), 1)[0];
  const members = (id) => [...(core.fleet.groups.get(id)?.instances.keys() ?? [])];
  const call = (method, request, onSuccess = () => {}) =>
    void core.call(method, request).then(onSuccess, () => {});
  // A request that was not acknowledged may or may not take effect.
  function unsure(names) {
    for (const name of names) {
      promised.delete(name);
      excused.add(name);
    }
  }
  function shrink(method, request) {
    shrinking++;
    void core
      .call(method, request)
      .catch(() => {})
      .finally(() => shrinking--);
  }
  const actions = {
    increase: (n, id) =>
      call("NodeGroupIncreaseSize", { id, delta: 1 + (n % 4) }, () => {
        for (const name of launched.shift() ?? []) {
          if (!excused.has(name)) promised.add(name);
          const { life, place } = core.fleet.instances.get(name) ?? {};
          if (life?.state === "launching") chosen.set(name, place);
        }
      }),
    delete(n, id) {
      const names = members(id).filter((_, index) => (n >> index) & 1);
      unsure(names);
      const request = { id, nodes: names.map((name) => ({ providerID: `kwok:${name}` })) };
      call("NodeGroupDeleteNodes", request, () => names.forEach((name) => dropped.add(name)));
    },
    decrease: (n, id) => shrink("NodeGroupDecreaseTargetSize", { id, delta: -1 - (n % 3) }),
    cleanup: (n) => n < 64 && shrink("Cleanup", {}),
    reconfigure(n) {
      config = [configs.stormy, configs.stormy, configs.calm, configs.calm, configs.withoutA][n % 5];
      reconfigure(core.fleet, core.observer, config);
      dropLaunchesOfRemovedGroup();
      reached.add("reconfiguration");
    },
    /** A moment without trouble. */
    flow() {
      while (writes.length > 0) actions.land(0);
      while (replies.length > 0) actions.reply(0);
      while (events.length > 0) actions.event();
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

  async function settle() {
    // Interruptions would never let it end.
    if (config === configs.stormy) reconfigure(core.fleet, core.observer, (config = configs.calm));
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
  return { actions, settle, nodes, promised, dropped, chosen, reached, fleet: () => core.fleet };
}

test("any interleaving of calls, events, failures and restarts ends with target = instances = our nodes", async () => {
  const common = ["increase", "land", "land", "reply", "reply", "event", "flow", "flow", "tick"];
  const names = [...Object.keys(createRun().actions), ...common, ...common, ...common];
  const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(255), fc.constantFrom("a", "b")), {
    maxLength: 150,
    size: "max",
  });
  let nodesSeen = 0;
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 1000);
  const runsWith = {};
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
        const places = [...group.instances.keys()].map((name) => placeIn(run.nodes.get(name).metadata));
        const counted = [...group.placed].flatMap(([place, count]) => Array(count).fill(place));
        expect(counted.sort((x, y) => x.localeCompare(y))).toEqual(places.sort());
      }
      expect([...run.promised].filter((name) => !run.nodes.has(name))).toEqual([]);
      expect([...run.dropped].filter((name) => run.nodes.has(name))).toEqual([]);
      for (const { metadata, spec } of run.nodes.values()) {
        expect(metadata.annotations["kwok.x-k8s.io/node"]).toBe("fake");
        if (run.promised.has(metadata.name)) expect(placeIn(metadata)).toBe(run.chosen.get(metadata.name));
        expect(spec.taints.map(({ key }) => key)).toEqual(["kwok-provider"]);
      }
      nodesSeen += run.nodes.size;
      if (run.promised.size > 0) run.reached.add("acknowledged launch");
      if (run.dropped.size > 0) run.reached.add("acknowledged deletion");
      for (const what of run.reached) runsWith[what] = (runsWith[what] ?? 0) + 1;
    }),
    { seed: 20_261, numRuns },
  );
  expect(nodesSeen).toBeGreaterThan(3 * numRuns);
  const shares = {
    "acknowledged launch": 0.6,
    "acknowledged deletion": 0.3,
    reconfiguration: 0.6,
    interrupted: 0.12,
    "delayed readiness": 0.9,
    "lifted taint": 0.4,
    "restored choice": 0.1,
  };
  for (const [what, share] of Object.entries(shares))
    expect(runsWith[what] / numRuns, what).toBeGreaterThan(share);
});
