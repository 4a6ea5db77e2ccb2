import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readFiles } from "../dist/config/documents.js";
import { createProviderClient, scaleGroup } from "../dist/grpc/client.js";
import { gatherPrograms } from "../dist/install/programs.js";
import { launchLab } from "../dist/lab/lab.js";
import { Processes } from "../dist/lab/processes.js";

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
      "cluster-autoscaler.kwok.nodegroup/max-count": "20000",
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

/** Runs `use` with a lab of one group. Unless `whole`, only etcd, the API server and the provider are left running. */
export async function withRig(
  { whole = false, template = fullSizeNode, autoscaler = false, ...options },
  use,
) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-bench-"));
  const processes = new Processes(directory);
  const input = readFiles([{ name: "bench", text: JSON.stringify([config, template]) }], "");
  const lab = await launchLab({
    name: "bench",
    directory,
    processes,
    input,
    programs: await gatherPrograms({ autoscaler, kwok: "find", progress: console.error }),
    args: {},
    progress() {},
    ...options,
  });
  const rpc = createProviderClient({ address: lab.info.address });
  if (!whole)
    for (const component of ["kwok-a", "controller-manager", "scheduler"])
      await processes.stop(component, "SIGKILL");

  const metrics = async () => (await fetch(`http://${lab.info.httpAddress}/metrics`)).text();
  const valueIn = (text, series) => Number(text.split(`\n${series} `)[1]?.split("\n")[0]);
  const count = (text, state) => valueIn(text, `kwok_provider_instances{group="bench",state="${state}"}`);
  const rig = {
    ...lab,
    directory,
    processes,
    rpc,
    metric: async (series) => valueIn(await metrics(), series),
    /** Resolves once the provider's watch has shown every change. */
    async scale(size) {
      await scaleGroup(rpc, "bench", size);
      for (;;) {
        const text = await metrics();
        const remaining = Math.abs(size - count(text, "running")) + count(text, "deleting");
        if (remaining === 0) return;
        // A scrape takes the provider's time, so they come often only near the end.
        await sleep(25 + remaining / 5);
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
