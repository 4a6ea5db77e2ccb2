import { writeFileSync, readFileSync } from "node:fs";
import which from "which";
import { importCluster, runScenario, runSweep } from "../dist/index.js";
import { withPrometheus } from "./prometheus.js";
import { inTurn } from "./runs.js";
import { record } from "./stand-in/record.js";
import { row, skipped } from "./table.js";

const out = "results/stand-in";
const values = new URL("../examples/shop/values.yaml", import.meta.url).pathname;
const [scenario, autoscaler] = [`${out}/model/scenario.yaml`, "auto"];

async function checks(title, set, target) {
  const { model, cluster } = (await runScenario(scenario, { autoscaler, set })).observed.nodeHours;
  return [row(`${title}; the stand-in`, "node-hours", model, cluster, target)];
}

/** With the seeds and thresholds of the example workflow. */
async function gates(name, from, to, expected) {
  const changed = `${out}/${name}.yaml`;
  writeFileSync(changed, readFileSync(values, "utf8").replace(from, to));
  const set = ["thresholds.cost.max=+5%", "thresholds.waitPerNewPod.max=+30s"];
  return inTurn(3, async (turn) => {
    const options = {
      values: [values, changed],
      autoscaler: [autoscaler],
      set,
      out: `${out}/${name}-${turn}`,
    };
    const { variants, outcome, seeds } = await runSweep(`${out}/short/scenario.yaml`, {
      ...options,
      jobs: 2,
    });
    const [base, own] = variants.map(({ figures }) => figures.cost.mean);
    const cells = row(`Cost with ${to}, try ${turn}, ${seeds.length} seeds; the base`, "", own, base);
    return cells.with(-1, `${expected}: ${outcome === expected ? "met" : "MISSED"}`);
  });
}

export async function standIn() {
  const lacking = ["prometheus", "kube-state-metrics", "kubectl"].find(
    (name) => !which.sync(name, { nothrow: true }),
  );
  if (lacking || !process.env.CLUSTER_AUTOSCALER)
    return skipped(
      "The model of a stand-in",
      lacking ? `${lacking} is not on PATH` : "CLUSTER_AUTOSCALER is not set",
    );
  const span = await record(out, "1.36.1");
  const files = [`${out}/dump.json`, `${out}/status.json`];
  const minute = (count) => new Date(Date.parse(span.from) + count * 60_000).toISOString();
  await withPrometheus(`${out}/tsdb`, async (prometheus) => {
    await importCluster({ files, prometheus, ...span, out: `${out}/model` });
    // One rise and its fall.
    await importCluster({ files, prometheus, from: minute(3), to: minute(28), out: `${out}/short` });
  });
  return [
    ...(await checks("The model", [], { within: 0.05 })),
    ...(await checks("With a wrong unneeded time", ["autoscaler.flags.scale-down-unneeded-time=10m"], {
      atLeast: 1.05,
    })),
    ...(await gates("dear", "unneeded-time: 3m", "unneeded-time: 10m", "missed")),
    ...(await gates("harmless", "local-storage: false", "local-storage: true", "passed")),
  ];
}
