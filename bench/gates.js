import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { importCluster, runSweep } from "../dist/index.js";
import { skipped } from "./table.js";

const out = "results/gates";
const pathOf = (name) => new URL(name, import.meta.url).pathname;
const read = (file) => parse(readFileSync(file, "utf8"));
/** The gate of the manual, with every other setting at its default. */
const set = ["thresholds.cost.max=+5%", "thresholds.waitPerNewPod.max=+30s"];

/** The sample's dump, with a surge as its load. */
async function writeSurgingShop() {
  const [dump, status, values] = ["dump.json.gz", "status.json", "values.yaml"].map((name) =>
    pathOf(`../examples/shop/${name}`),
  );
  await importCluster({ files: [dump, status], out: `${out}/shop`, force: true });
  const scenario = `${out}/shop/scenario.yaml`;
  const written = read(scenario);
  written.steps.push({ surge: { by: "30%", for: "4m" } }, { sleep: "6m" });
  writeFileSync(scenario, stringify(written));
  return { scenario, values };
}

function merged(base, change) {
  const entries = Object.entries({ ...base, ...change }).filter(([, value]) => value !== null);
  const isMap = (value) => typeof value === "object" && !Array.isArray(value);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isMap(value) && isMap(base[key]) ? merged(base[key], value) : value]),
  );
}

/** Every gate of one model has the same baseline, so its runs are made once. */
function copyBaselines(from, to) {
  const ids = existsSync(from) ? readdirSync(from) : [];
  for (const id of ids.filter((each) => each.startsWith("variant-1-") && !existsSync(`${to}/${each}`)))
    cpSync(`${from}/${id}`, `${to}/${id}`, { recursive: true });
}

async function gate({ scenario, values }, change, name) {
  const [changed, directory, baselines] = [
    `${out}/${name}.yaml`,
    `${out}/${name}`,
    `${out}/baselines-${change.model}`,
  ];
  writeFileSync(changed, stringify(merged(read(values), change.values)));
  copyBaselines(baselines, `${directory}/runs`);
  const options = { values: [values, changed], autoscaler: ["auto"], set, out: directory };
  // A gate that starts no lab refuses a directory with runs in it.
  const result = await runSweep(scenario, options).catch((error) => {
    if (!error.message.includes("no such variant or seed")) throw error;
    return runSweep(scenario, { ...options, restart: true });
  });
  copyBaselines(`${directory}/runs`, baselines);
  return result;
}

/** Gates each change that is known to be harmful or harmless. `BENCH_GATES` names the models, and resumes their sweeps. */
export async function gates() {
  if (!process.env.CLUSTER_AUTOSCALER) return skipped("Gates on known changes", "needs CLUSTER_AUTOSCALER");
  const chosen = process.env.BENCH_GATES?.split(",");
  if (!chosen) rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  const changes = ["changes", "blind"].flatMap((file) =>
    read(pathOf(`gates/${file}.yaml`)).map((change, index) => ({ ...change, name: `${file}-${index + 1}` })),
  );
  const judged = [];
  for (const model of chosen ?? ["markets", "services", "shop"]) {
    const files =
      model === "shop"
        ? await writeSurgingShop()
        : { scenario: pathOf(`gates/${model}.yaml`), values: pathOf(`gates/${model}-values.yaml`) };
    for (const change of changes.filter((each) => each.model === model)) {
      const { outcome, seeds } = await gate(files, change, change.name);
      judged.push({ ...change, outcome });
      console.error(
        `${change.name} (${model}; ${change.isHarmful ? "harmful" : "harmless"}: ${change.why}): ${outcome} after ${seeds.length} seeds`,
      );
    }
  }
  return [true, false].map((isHarmful) => {
    const own = judged.filter((each) => each.isHarmful === isHarmful);
    const count = (outcome) => own.filter((each) => each.outcome === outcome).length;
    const isMet = isHarmful ? count("passed") === 0 : count("passed") >= (7 / 8) * own.length;
    const title = `${isHarmful ? "Harmful" : "Harmless"} changes that passed, with ${count("missed")} missed and ${count("inconclusive")} inconclusive; all of them`;
    return [
      title,
      count("passed"),
      own.length,
      "",
      `${isHarmful ? "none" : "seven in eight"}: ${isMet ? "met" : "MISSED"}`,
    ];
  });
}
