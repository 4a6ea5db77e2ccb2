// Shared with the test suite, which runs a few rounds.
import { setTimeout as sleep } from "node:timers/promises";
import { createProviderClient, listGroups } from "../dist/cloud/grpc/client.js";
import { instanceState } from "../dist/cloud/grpc/schema.js";
import { diceFor } from "../dist/cloud/fleet/random.js";
import { unpackNames } from "../dist/cloud/fleet/name-ranges.js";
import { stateRef } from "../dist/cloud/state/store.js";
import { getConfigMap } from "../dist/kube/config-maps.js";
import { csiNodesPath } from "../dist/cloud/state/csi-nodes.js";
import { listAll } from "../dist/kube/list.js";
import { listAndWatch } from "../dist/kube/watch.js";

const delay = { min: "0", max: "150ms" };

/** Leaves launches and deletions at every stage when a kill comes. */
export const killSimulation = {
  defaults: { bootDelay: delay, deleteDelay: delay, offerings: [{ zones: ["a", "b", "c"] }] },
};

/** Waits for each Node to own a CSINode and for all others to be collected, and names what is still amiss. */
async function checkCsiNodes(kube, labelSelector) {
  for (let tries = 0; ; tries++) {
    const nodes = await listAll(kube, "/api/v1/nodes", { labelSelector });
    const lacking = new Map(nodes.map(({ metadata }) => [metadata.uid, metadata.name]));
    const strays = (await listAll(kube, csiNodesPath, { labelSelector })).filter(
      ({ metadata }) => !lacking.delete(metadata.ownerReferences?.[0].uid),
    );
    const faults = [
      ...strays.map(({ metadata }) => `no Node owns CSINode ${metadata.name}`),
      ...[...lacking.values()].map((name) => `${name} owns no CSINode`),
    ];
    if (faults.length === 0 || tries === 600) return faults;
    await sleep(100);
  }
}

/**
 * Scales `id` up and down without a pause, and kills the provider at a seeded moment of each round. A request that
 * was under way may have taken effect or not, but only whole. A launch must come up in the zone that the ledger held for it at the kill. `start` gives a provider's `address` and `kill`.
 */
export async function killRounds({ start, kube, namespace, owner, id, kills, seed, csiNodes = true }) {
  const labelSelector = `kwok-grpc-provider/owner=${owner}`;
  const faults = [];
  const uids = new Map();
  const nodes = new Set();
  const [chosen, zones] = [new Map(), new Map()];
  const watching = new AbortController();
  await listAndWatch(kube, {
    path: "/api/v1/nodes",
    query: { labelSelector },
    signal: watching.signal,
    upsert({ metadata: { name, uid, labels }, spec: { providerID } }) {
      zones.set(name, labels["topology.kubernetes.io/zone"]);
      if ((uids.get(providerID) ?? uid) !== uid) faults.push(`${providerID} was created twice`);
      uids.set(providerID, uid);
      nodes.add(providerID);
    },
    remove: ({ spec }) => nodes.delete(spec.providerID),
    listed: (names) => nodes.forEach((node) => names.has(node.replace("kwok:", "")) || nodes.delete(node)),
  });

  let wanted = new Set();
  const removed = new Set();
  const counts = { acknowledged: 0, cutShort: 0 };
  // Acknowledged launches whose names are not known yet, and the request that the kill met.
  let [launched, underWay] = [0, {}];

  async function audit(rpc, round) {
    const { instances } = await rpc.call("NodeGroupNodes", { id });
    const live = new Set(
      instances.filter(({ status }) => status.state !== instanceState.deleting).map((each) => each.id),
    );
    const { delta = 0, doomed = [] } = underWay;
    const gone = [...wanted].filter((each) => !live.has(each));
    const back = [...live].filter((each) => removed.has(each));
    const added = [...live].filter((each) => !wanted.has(each) && !removed.has(each)).length;
    const fault = (text) => faults.push(`after kill ${round}: ${text}`);
    const wasDoomed = gone.length === doomed.length && gone.every((each) => doomed.includes(each));
    if (gone.length > 0 && !wasDoomed) fault(`lost ${String(gone)}`);
    if (back.length > 0) fault(`${String(back)} came back`);
    if (added !== launched && added !== launched + delta) fault(`${added} launches for ${launched}`);
    for (const each of gone) removed.add(each);
    for (const each of back) removed.delete(each);
    [wanted, launched, underWay] = [live, 0, {}];
  }

  async function scale(rpc, round, run) {
    for (let step = 0; !run.isKilled; step++) {
      const dice = diceFor(seed, `round ${round}`, step);
      const count = 1 + Math.floor(dice("count") * 10);
      if (dice("way") * 120 < wanted.size + launched) {
        await audit(rpc, round);
        // The newest are still launching.
        const doomed = dice("which") < 0.5 ? [...wanted].slice(-count) : [...wanted].slice(0, count);
        underWay = { doomed };
        await rpc.call("NodeGroupDeleteNodes", { id, nodes: doomed.map((providerID) => ({ providerID })) });
        for (const each of doomed) wanted.delete(each);
        for (const each of doomed) removed.add(each);
      } else {
        underWay = { delta: count };
        await rpc.call("NodeGroupIncreaseSize", { id, delta: count });
        launched += count;
      }
      underWay = {};
      counts.acknowledged++;
    }
  }

  for (let round = 0; round <= kills; round++) {
    const provider = await start();
    const rpc = createProviderClient(provider);
    await audit(rpc, round);
    if (round < kills) {
      const run = { isKilled: false };
      const scaling = scale(rpc, round, run).catch((error) => run.isKilled || faults.push(error.message));
      await sleep(diceFor(seed, "moment", round)("moment") * 400);
      run.isKilled = true;
      await provider.kill("SIGKILL");
      await scaling;
      if (Object.keys(underWay).length > 0) counts.cutShort++;
      const { data } = await getConfigMap(kube, stateRef(namespace, owner));
      for (const { places = {} } of JSON.parse(data.ledger).groups)
        for (const [place, names] of Object.entries(places))
          for (const name of unpackNames(names))
            if (!chosen.has(name)) chosen.set(name, place.split("/").at(-1));
    } else {
      const isSettled = async () =>
        (await listGroups(rpc)).every(
          ({ target, running, deleting }) => running === target && deleting === 0,
        ) &&
        nodes.size === wanted.size &&
        [...wanted].every((each) => nodes.has(each));
      for (let tries = 0; tries < 600 && !(await isSettled()); tries++) await sleep(100);
      if (!(await isSettled()))
        faults.push(`in the end there are ${nodes.size} nodes for ${wanted.size} instances`);
      if (csiNodes) faults.push(...(await checkCsiNodes(kube, labelSelector)));
    }
    rpc.close();
  }
  watching.abort();
  const booted = [...chosen].filter(([name]) => zones.has(name));
  for (const [name, zone] of booted)
    if (zones.get(name) !== zone)
      faults.push(`${name} was bound for ${zone}, and came up in ${zones.get(name)}`);
  return { ...counts, choices: booted.length, faults };
}
