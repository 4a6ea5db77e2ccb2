import { execa } from "execa";
import { csiNodesPath } from "../dist/cloud/state/csi-nodes.js";
import { findAutoscaler } from "../dist/testbed/run/install/autoscaler.js";
import { timeLoops } from "./autoscaler.js";
import { cpuOf } from "./cpu.js";
import { occupy } from "./loop.js";
import { until, withRig } from "./rig.js";
import { mean, row, seconds, skipped } from "./table.js";

const size = 2000;
const warmUp = 500;
const flag = "--enable-csi-node-aware-scheduling";

const firstPage = ({ client }, path, labelSelector) =>
  client.json("GET", path, { query: { limit: "1", labelSelector } });

/** Scales to `count` and waits for every CSINode to be attached or collected. Gives the cost for each of `size` nodes. */
async function measure(rig, count) {
  const { pids } = rig.processes;
  const used = async () => ({
    // etcd counts every write in its revision.
    writes: Number((await firstPage(rig, "/api/v1/namespaces")).metadata.resourceVersion),
    provider: cpuOf(pids.provider),
    server: cpuOf(pids.apiserver) + cpuOf(pids.etcd) + cpuOf(pids["controller-manager"]),
  });
  const before = await used();
  const clock = await seconds(async () => {
    await rig.scale(count);
    const unfinished = count > 0 ? "kwok-grpc-provider/unattached" : undefined;
    await until(async () => (await firstPage(rig, csiNodesPath, unfinished)).items.length === 0, 100);
  });
  const after = await used();
  const each = (key) => (after[key] - before[key]) / size;
  return { rate: size / clock, writes: each("writes"), provider: each("provider"), server: each("server") };
}

export function csiNodes() {
  return withRig({ whole: true, withoutKwok: true }, async (rig) => {
    await rig.processes.stop("scheduler", "SIGKILL");
    const turns = [];
    // The API server slows as its history grows, so neither side always goes first.
    for (const hasCsiNodes of [true, false, false, true, false, true, true, false]) {
      await rig.setCsiNodes(hasCsiNodes);
      await measure(rig, warmUp);
      await measure(rig, 0);
      turns.push({ hasCsiNodes, create: await measure(rig, size), remove: await measure(rig, 0) });
    }
    const sides = (read) =>
      [true, false].map((side) => mean(turns.filter(({ hasCsiNodes }) => hasCsiNodes === side).map(read)));
    const inAll = (key, scale) => sides(({ create, remove }) => (create[key] + remove[key]) * scale);
    return [
      row("Creating 2,000 nodes with CSINodes; without", "/s", ...sides(({ create }) => create.rate)),
      row(
        "Deleting them, until the last CSINode has gone; the same",
        "/s",
        ...sides(({ remove }) => remove.rate),
      ),
      row("Writes to create and delete a node; the same", "", ...inAll("writes", 1)),
      row("The provider's CPU for that; the same", "µs", ...inAll("provider", 1e6)),
      row("That of the control plane; the same", "µs", ...inAll("server", 1e6)),
    ];
  });
}

export async function csiLoop() {
  const title = "The loop over 2,000 busy nodes with CSI-aware scheduling; without";
  const autoscaler = findAutoscaler();
  if (!autoscaler) return skipped(title, "CLUSTER_AUTOSCALER is not set");
  const { all: help } = await execa(autoscaler.binary, ["--help"], { all: true, reject: false });
  if (!help.includes(flag)) return skipped(title, "it needs autoscaler 1.35 or later");
  return withRig({ withoutKwok: true, csiNodes: true }, async (rig) => {
    await rig.scale(size);
    await occupy(rig);
    async function time(isOn) {
      const used = async () => ({
        calls: await rig.metric("kwok_provider_grpc_calls_total"),
        loops: await rig.metric('kwok_provider_grpc_calls_total{method="Refresh"'),
        cpu: cpuOf(rig.processes.pids.provider),
      });
      const before = await used();
      const loop = (await timeLoops(rig, autoscaler, [`${flag}=${isOn}`])).seconds;
      const after = await used();
      const each = (key) => (after[key] - before[key]) / (after.loops - before.loops);
      return { isOn, loop, calls: each("calls") / size, cpu: each("cpu") };
    }
    // The API server is still busy with the new objects.
    await time(true);
    const turns = [];
    for (const isOn of [true, false, false, true, false, true, true, false]) turns.push(await time(isOn));
    const sides = (key) =>
      [true, false].map((side) => mean(turns.filter(({ isOn }) => isOn === side).map((turn) => turn[key])));
    return [
      row(title, "s", ...sides("loop")),
      row("Its calls per node; the same", "", ...sides("calls").map(Math.round)),
      row("The provider's CPU for each loop; the same", "s", ...sides("cpu")),
    ];
  });
}
