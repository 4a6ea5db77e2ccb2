import { writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { findAutoscaler } from "../dist/testbed/run/install/autoscaler.js";
import { inParallel } from "../dist/base/in-parallel.js";
import { timeLoops } from "./autoscaler.js";
import { startGoServer } from "./go-server.js";
import { withRig } from "./rig.js";
import { mean, row, skipped } from "./table.js";

const size = 2000;
const measure = "The autoscaler's mean loop over 2,000 busy nodes";

/** One pod on each node, too large for the node to be removed. */
export async function occupy({ client, rpc }) {
  const { instances } = await rpc.call("NodeGroupNodes", { id: "bench" });
  const containers = [{ name: "main", image: "pause", resources: { requests: { cpu: "3" } } }];
  await inParallel(
    instances.map(({ id }) => id.replace("kwok:", "")),
    (name) =>
      client.text("POST", "/api/v1/namespaces/default/pods", {
        body: { metadata: { name }, spec: { nodeName: name, containers } },
      }),
  );
}

export async function loop() {
  const autoscaler = findAutoscaler();
  if (!autoscaler) return skipped(measure, "CLUSTER_AUTOSCALER is not set");
  if (!which.sync("go", { nothrow: true })) return skipped(measure, "Go is not installed");
  return withRig({ withoutKwok: true }, async (rig) => {
    await rig.scale(size);
    await occupy(rig);
    const goConfig = join(rig.directory, "go.yaml");
    writeFileSync(goConfig, `address: unix://${await startGoServer(rig)}`);
    async function time(...flags) {
      const { seconds, sum } = await timeLoops(rig, autoscaler, flags);
      const busy = sum("cluster_autoscaler_unremovable_nodes_count");
      if (busy !== size) throw new Error(`with ${flags.join(" ")}, it weighed ${busy} of ${size} nodes`);
      return seconds;
    }
    const turns = {
      ours: () => time(),
      go: () => time(`--cloud-config=${goConfig}`),
      builtIn: () => time("--cloud-provider=kwok"),
    };
    // The API server is still busy with the new objects.
    await time();
    const times = { ours: [], go: [], builtIn: [] };
    for (let round = 0; round < 4; round++) {
      const order = Object.keys(turns);
      for (const name of round % 2 ? order.reverse() : order) times[name].push(await turns[name]());
    }
    const [ours, go, builtIn] = Object.values(times).map(mean);
    return [
      row(`${measure}; with a grpc-go server`, "s", ours, go, { atMost: 1.15 }),
      row("The same; with the built-in `kwok` provider", "s", ours, builtIn),
    ];
  });
}

export async function loopShortcut() {
  const autoscaler = findAutoscaler();
  if (!autoscaler) return skipped(measure, "CLUSTER_AUTOSCALER is not set");
  return withRig({ withoutKwok: true }, async (rig) => {
    await rig.scale(size);
    await occupy(rig);
    // The API server is still busy with the new objects.
    await timeLoops(rig, autoscaler, []);
    const times = { ours: [], plain: [] };
    for (const side of ["ours", "plain", "plain", "ours"]) {
      await rig.serve(side === "plain" ? ["--no-shortcut"] : []);
      times[side].push((await timeLoops(rig, autoscaler, [])).seconds);
    }
    return [
      row(`${measure}; with \`--no-shortcut\``, "s", mean(times.ours), mean(times.plain), { atMost: 0.8 }),
    ];
  });
}
