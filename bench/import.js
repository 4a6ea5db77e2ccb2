import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { dump } from "js-yaml";
import { callAlone, inScratch } from "./alone.js";
import { fullSizeNode } from "./rig.js";
import { row } from "./table.js";

/** 25 pods of about 2 kB to a node, in Deployments of 10. */
function* objects(nodes) {
  for (let index = 0; index < nodes; index++) {
    const labels = { ...fullSizeNode.metadata.labels, "eks.amazonaws.com/nodegroup": `pool-${index % 20}` };
    yield { ...fullSizeNode, metadata: { ...fullSizeNode.metadata, name: `node-${index}`, labels } };
  }
  const env = Array.from({ length: 25 }, (_, index) => ({
    name: `VARIABLE_${index}`,
    value: "x".repeat(30),
  }));
  for (let index = 0; index < nodes * 25; index++) {
    const app = `app-${Math.floor(index / 10)}`;
    yield {
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        name: `${app}-${index}`,
        namespace: `team-${Math.floor(index / 1000)}`,
        labels: { app },
        ownerReferences: [{ kind: "ReplicaSet", name: app, controller: true }],
      },
      spec: {
        nodeName: `node-${index % nodes}`,
        containers: [
          { name: "main", image: app, env, resources: { requests: { cpu: "100m", memory: "256Mi" } } },
        ],
      },
      status: { phase: "Running" },
    };
  }
}

const formats = {
  *JSON(nodes) {
    let before = '{"apiVersion": "v1", "kind": "List", "items": [';
    for (const object of objects(nodes)) {
      yield before + JSON.stringify(object, null, 4);
      before = ",\n";
    }
    yield "]}";
  },
  *YAML(nodes) {
    yield "apiVersion: v1\nitems:\n";
    for (const object of objects(nodes)) yield dump([object], { noRefs: true, noArrayIndent: true });
    yield "kind: List\n";
  },
};

export async function importing() {
  const rows = [];
  for (const [format, write] of Object.entries(formats)) {
    const measure = (nodes) =>
      inScratch(async (out) => {
        await writeFile(join(out, "dump"), write(nodes));
        return callAlone("importCluster", { files: [join(out, "dump")], out });
      });
    const [small, large] = [await measure(200), await measure(2000)];
    rows.push(
      row(
        `Importing 2,000 nodes and 50,000 pods from ${format}; ten times a tenth`,
        "s",
        large.seconds,
        10 * small.seconds,
        { atMost: 1.2 },
      ),
      row("Its peak memory; the limit", "MB", large.megabytes, 1000, { atMost: 1 }),
    );
  }
  return rows;
}
