// A model is {objects, values, prices, scenario}: a cluster's dump, its autoscaler's Helm values, the text of a price list,
// and the keys that go over those of the imported scenario, such as its steps.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { parse, stringify } from "yaml";
import { importCluster, runSweep } from "../../dist/index.js";

export const autoscaler = process.env.CLUSTER_AUTOSCALER;

/** Returns the path of the imported scenario. */
export async function importModel({ objects, values, prices, scenario }, directory) {
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  const [dump, valuesFile, priceFile] = ["dump.json", "values.yaml", "prices.csv"].map(
    (name) => `${directory}/${name}`,
  );
  writeFileSync(dump, JSON.stringify({ kind: "List", items: objects }));
  writeFileSync(valuesFile, stringify(values));
  writeFileSync(priceFile, prices);
  await importCluster({ files: [dump, valuesFile], prices: priceFile, out: `${directory}/model` });
  const file = `${directory}/model/scenario.yaml`;
  const { measureFrom: _, ...imported } = parse(readFileSync(file, "utf8"));
  writeFileSync(file, stringify({ ...imported, ...scenario }));
  return file;
}

export const sweepOf = (file, sweep, out) =>
  runSweep(file, { out, autoscaler: [autoscaler], set: [`sweep=${JSON.stringify(sweep)}`] });

async function patched(object, patch) {
  const args = [
    "patch",
    "--kubeconfig=/dev/null",
    "--local",
    "-f",
    "-",
    "-o",
    "json",
    "-p",
    JSON.stringify(patch),
  ];
  return JSON.parse((await execa("kubectl", args, { input: JSON.stringify(object) })).stdout);
}

const isPodOf = ({ kind, metadata }, { metadata: owner }) =>
  kind === "Pod" &&
  metadata.namespace === owner.namespace &&
  [owner.name, `${owner.name}-${metadata.labels?.["pod-template-hash"]}`].includes(
    metadata.ownerReferences?.[0].name,
  );

/** Returns the model as a dump would show it once the files in `out` have been applied. What they leave to a hand is set by name. */
async function withAdvice(model, { files, changes }, out) {
  const read = (name) => (files.includes(name) ? parse(readFileSync(`${out}/${name}`, "utf8")) : {});
  const objects = [...model.objects];
  for (const patch of files.filter((name) => name.startsWith("patches/")).map(read))
    for (const [index, object] of objects.entries()) {
      const { name, namespace } = object.metadata;
      // A budget's status would be that of its old spec.
      if (
        object.kind === patch.kind &&
        name === patch.metadata.name &&
        namespace === patch.metadata.namespace
      )
        objects[index] = await patched({ ...object, status: undefined }, patch);
      else if (patch.spec.template && isPodOf(object, patch))
        objects[index] = await patched(object, patch.spec.template);
    }
  const { extraArgs, ...values } = { ...read("values.yaml"), ...read("groups-values.yaml") };
  const retyped = changes
    .flatMap(({ handover }) => Object.entries(handover.groups ?? {}))
    .filter(([, { type }]) => type);
  return {
    ...model,
    objects,
    values: { ...model.values, ...values, extraArgs: { ...model.values.extraArgs, ...extraArgs } },
    scenario: {
      ...model.scenario,
      changes: { groups: Object.fromEntries(retyped.map(([name, { type }]) => [name, { type }])) },
      ...(files.includes("scheduler.yaml") && { scheduler: { config: `${out}/scheduler.yaml` } }),
    },
  };
}

/** Returns the share of the cost that the advice's files save, by two imports and seeds that the search has not used. */
export async function savingOfFiles(model, advice, out, seeds) {
  async function costOf(name, own) {
    const file = await importModel(own, `${out}-${name}`);
    const { variants } = await sweepOf(file, { seeds }, `${out}-${name}/sweep`);
    return variants[0].figures.costPerHour.mean;
  }
  return 1 - (await costOf("after", await withAdvice(model, advice, out))) / (await costOf("before", model));
}
