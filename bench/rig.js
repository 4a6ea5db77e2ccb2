import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readFiles } from "../dist/cloud/config/documents.js";
import { createProviderClient, scaleGroup } from "../dist/cloud/grpc/client.js";
import { applyConfigMap } from "../dist/kube/config-maps.js";
import { gatherPrograms } from "../dist/testbed/run/install/programs.js";
import { launchLab } from "../dist/testbed/run/lab/lab.js";
import { Processes } from "../dist/testbed/run/lab/processes.js";
import { packageFile } from "../dist/base/package-files.js";
import { megabytesOf } from "./megabytes.js";
import { seconds } from "./table.js";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** About what a dump of a cloud's node holds: 5 kB with its labels, annotations and images. */
export const fullSizeNode = {
  apiVersion: "v1",
  kind: "Node",
  metadata: {
    name: "bench",
    labels: {
      pool: "bench",
      ...Object.fromEntries(many(20, (n) => [`cloud.example.com/label-${n}`, `value-${n}`])),
    },
    annotations: {
      "cluster-autoscaler.kwok.nodegroup/max-count": "50000",
      ...Object.fromEntries(many(5, (n) => [`cloud.example.com/note-${n}`, "x".repeat(60)])),
    },
  },
  spec: {},
  status: {
    capacity: { cpu: "4", memory: "16Gi", pods: "110", "ephemeral-storage": "100Gi" },
    allocatable: { cpu: "4", memory: "16Gi", pods: "110", "ephemeral-storage": "100Gi" },
    images: many(15, (n) => ({
      names: [`example.com/image-${n}@sha256:${"a".repeat(64)}`, `example.com/image-${n}:v1`],
      sizeBytes: 1e8,
    })),
  },
};

const config = {
  apiVersion: "v1alpha1",
  readNodesFrom: "configmap",
  nodegroups: { fromNodeLabelKey: "pool" },
  configmap: { name: "kwok-provider-templates" },
};

export async function until(isDone, everyMs = 50) {
  while (!(await isDone())) await sleep(everyMs);
}

/** Reads a metrics page, and returns a function that adds up the series whose names start with a text. */
export async function scrape(address) {
  const lines = (await (await fetch(`http://${address}/metrics`)).text()).split("\n");
  return (start) =>
    lines
      .filter((line) => line.startsWith(start))
      .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** Runs `use` with a lab of one group. Unless `whole`, only etcd, the API server and the provider are left running. Unless `csiNodes`, the provider makes none. */
export async function withRig(
  { whole = false, template = fullSizeNode, withoutKwok = false, csiNodes = false, simulation, ...options },
  use,
) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-bench-"));
  const processes = new Processes(directory);
  const configWith = (hasCsiNodes) => ({ ...config, simulation, nodes: { skipCSINode: !hasCsiNodes } });
  const input = readFiles([{ name: "bench", text: JSON.stringify([configWith(csiNodes), template]) }], "");
  const programs = await gatherPrograms({ autoscaler: false, kwok: "find", progress: console.error });
  const lab = await launchLab({
    name: "bench",
    directory,
    processes,
    input,
    programs: withoutKwok ? { ...programs, kwok: undefined } : programs,
    args: {},
    progress() {},
    ...options,
  });
  const rpc = createProviderClient({ address: lab.info.address });
  if (!whole)
    for (const component of ["kwok-a", "controller-manager", "scheduler"])
      await processes.stop(component, "SIGKILL");

  const { address, httpAddress, kubeconfig } = lab.info;
  const socket = address.replace("unix://", "");
  async function isListening() {
    if (processes.deaths[0]) throw new Error(processes.deaths[0].report);
    const probe = connect(socket);
    return once(probe, "connect").then(
      () => probe.destroy(),
      () => false,
    );
  }
  const rig = {
    ...lab,
    directory,
    processes,
    rpc,
    socket,
    metric: async (series) => (await scrape(httpAddress))(series),
    megabytes: () => megabytesOf(processes.pids.provider),
    /** Replaces the provider with a new one, and returns the seconds until that listens. */
    async serve(flags = []) {
      await processes.stop("provider");
      const args = [
        packageFile("dist/cli/main.js"),
        "serve",
        `--kubeconfig=${kubeconfig}`,
        `--listen=${address}`,
        `--http-listen=${httpAddress}`,
        ...flags,
      ];
      return seconds(async () => {
        processes.start("provider", { file: process.execPath, args });
        await until(isListening, 10);
      });
    },
    async setCsiNodes(hasCsiNodes) {
      const ref = { namespace: "default", name: "kwok-provider-config" };
      await applyConfigMap(lab.client, ref, { config: JSON.stringify(configWith(hasCsiNodes)) });
      await lab.restart("provider");
    },
    async scale(size) {
      await scaleGroup(rpc, "bench", size);
      await rig.reach(size);
    },
    /** Resolves once the provider's watch has shown every change. */
    async reach(size) {
      const startedAt = performance.now();
      for (let first; ;) {
        const sum = await scrape(httpAddress);
        const count = (state) => sum(`kwok_provider_instances{group="bench",state="${state}"}`);
        const remaining = Math.abs(size - count("running")) + count("deleting");
        if (remaining === 0) return;
        // A scrape takes the provider's time, so the next comes when half of the rest should be done.
        first ??= remaining;
        const elapsedMs = performance.now() - startedAt;
        await sleep(25 + Math.min(elapsedMs, (elapsedMs * remaining) / Math.max(1, first - remaining) / 2));
      }
    },
  };
  try {
    return await use(rig);
  } finally {
    rpc.close();
    await lab.stop();
    rmSync(directory, { recursive: true, force: true });
  }
}
