import { dump } from "js-yaml";
import { lastKnownPatch } from "../../../autoscaler/releases.js";
import { fitIntoConfigMaps } from "../../../cloud/config/config-map-form.js";
import { buildConfig } from "../../../cloud/config/config.js";
import { readFiles } from "../../../cloud/config/documents.js";
import { defaultConfigMap } from "../../../cloud/config/keys.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { groupLabel, groupTemplate, importGroups, poolKeys } from "./groups.js";
import type { ImportedGroup } from "./groups.js";
import type { Inventory } from "./inventory.js";
import { createNames } from "./names.js";
import type { Names } from "./names.js";
import { renameSelector, renameSpec } from "./rename-spec.js";
import { herdsOf, importWorkloads } from "./workloads.js";
import type { SelectedKeys } from "./workloads.js";

export interface Imported {
  files: Record<string, string>;
  groups: { id: string; nodes: number; min: number; max: number }[];
  pods: number;
  /** What was left out or guessed. */
  notes: string[];
}

// A scenario reads at most 8 MiB or 2,000,000 tokens from one file.
const partBytes = 3 * 2 ** 20;
const guessedBoot = "90s";

const toText = (value: unknown, flowLevel = -1): string =>
  dump(value, { skipInvalid: true, noRefs: true, lineWidth: -1, flowLevel });

function inParts(documents: string[]): string[] {
  const parts: string[][] = [];
  let bytes = Infinity;
  for (const text of documents) {
    if ((bytes += text.length) > partBytes) [parts[parts.length], bytes] = [[], text.length];
    parts.at(-1)?.push(text);
  }
  return parts.map((part) => part.join("---\n"));
}

function matches(pattern: string, name: string): boolean {
  try {
    return new RegExp(pattern.replace("(?i)", ""), pattern.includes("(?i)") ? "i" : "").test(name);
  } catch {
    // The autoscaler ignores a ConfigMap with such a pattern.
    return false;
  }
}

function autoscalerOf({ autoscaler, note }: Inventory, groups: ImportedGroup[], names: Names): object {
  const flags = new Map(autoscaler.flags);
  if (!autoscaler.flags)
    note("the autoscaler's Deployment or Helm values are not in the dump, so its flags are the defaults");
  for (const name of [
    "balancing-ignore-label",
    "balancing-label",
    "startup-taint",
    "ignore-taint",
    "status-taint",
  ])
    if (flags.has(name)) flags.set(name, flags.get(name)?.map((key) => names.key(key)) ?? []);
  if (flags.get("expander")?.some((each) => each.includes("grpc")) && flags.delete("expander"))
    note("the gRPC expander is left out");
  // A cloud's own provider knows to ignore these when it compares groups.
  const cloudKeys = new Set(
    groups
      .flatMap(({ labels }) => Object.keys(labels))
      .filter((key) => poolKeys.includes(key) || /^topology\.(?!kubernetes)/.test(key)),
  );
  if (!flags.has("balancing-label"))
    flags.set("balancing-ignore-label", [
      ...(flags.get("balancing-ignore-label") ?? []),
      groupLabel,
      ...[...cloudKeys].map((key) => names.key(key)),
    ]);
  const priorities = Object.entries(autoscaler.priorities ?? {}).map(([priority, patterns]) => [
    priority,
    groups
      .filter(({ cloudNames }) =>
        cloudNames.some((name) => patterns.some((pattern) => matches(pattern, name))),
      )
      .map(({ id }) => `^${id.replaceAll(".", "\\.")}$`),
  ]);
  const version = autoscaler.version && lastKnownPatch(autoscaler.version) ? autoscaler.version : undefined;
  if (!version)
    note("the autoscaler's version is not in the dump, or is not supported, so the lab picks one");
  return {
    version,
    flags: Object.fromEntries(
      [...flags].map(([name, values]) => [name, values.length === 1 ? values[0] : values]),
    ),
    priorities: priorities.length > 0 ? Object.fromEntries(priorities) : undefined,
  };
}

/** The groups, the workloads, and a scenario that brings them to today's state. */
export function importFiles(
  inventory: Inventory,
  options: { groupBy?: string; anonymise?: boolean },
): Imported {
  const names = createNames(options.anonymise ?? false);
  const herds = herdsOf(inventory);
  const selected: SelectedKeys = { node: new Set(), pod: new Set(), namespace: new Set() };
  const asIs = createNames(false);
  for (const { template } of herds)
    renameSpec(template.spec, asIs, (target, key) => selected[target].add(key));
  for (const { spec } of inventory.budgets.values())
    renameSelector(spec.selector, asIs, (key) => selected.pod.add(key));
  for (const key of inventory.autoscaler.flags?.get("balancing-label") ?? []) selected.node.add(key);

  const groups = importGroups(inventory, selected.node, options.groupBy, names);
  const priced = groups
    .filter(({ pricePerHour }) => pricePerHour)
    .map(({ id, pricePerHour }) => [id, { pricePerHour }]);
  if (priced.length < groups.length)
    inventory.note("prices are guessed from CPU, memory and GPUs; set each group's pricePerHour");
  inventory.note(`a node's boot is guessed to take ${guessedBoot}`);
  const config = {
    apiVersion: "v1alpha1",
    readNodesFrom: "configmap",
    nodegroups: { fromNodeLabelKey: groupLabel },
    nodes: { skipTaint: true },
    simulation: priced.length > 0 ? { groups: Object.fromEntries(priced) as object } : undefined,
  };
  const groupsText = [config, ...groups.map((group) => groupTemplate(group, names))]
    .map((each) => toText(each))
    .join("---\n");
  const input = readFiles([{ name: "the imported groups", text: groupsText }], defaultConfigMap);
  fitIntoConfigMaps(input, buildConfig(input.settings, input.templates, defaultMaxNodes));

  const parts = inParts(
    importWorkloads(inventory, herds, groups, selected, names).map((object) => toText(object, 4)),
  );
  const workloadFiles = Object.fromEntries(
    parts.map((text, index) => [`workloads${index > 0 ? `-${index + 1}` : ""}.yaml`, text]),
  );
  const pods = herds.filter(({ kind }) => kind !== "DaemonSet").flatMap((herd) => herd.pods);
  const pending = inventory.podCount > 0 ? pods.filter(({ node }) => !node).length : 0;
  if (pending > 0)
    inventory.note(`the warm-up leaves up to ${pending} pods pending, as they were in the dump`);
  const timeout = `${30 + Math.ceil(pods.length / 500)}m`;
  const scenario = {
    name: "imported cluster",
    speed: "auto",
    provider: { files: ["groups.yaml"] },
    autoscaler: autoscalerOf(inventory, groups, names),
    steps: [
      { wait: { readyNodes: { min: inventory.nodes.size }, timeout } },
      ...(parts.length > 0
        ? [{ apply: Object.keys(workloadFiles) }, { wait: { pendingPods: { max: pending }, timeout } }]
        : []),
      { name: "today", simulation: { defaults: { bootDelay: guessedBoot } } },
      { sleep: "20s" },
    ],
    measureFrom: "today",
  };
  const notes = [...inventory.notes].map(([what, count]) => (count > 1 ? `${what} (${count} times)` : what));
  const preface = [
    'Add your load after the step "today". Left out or guessed:',
    ...notes.map((note) => `- ${note}`),
  ]
    .map((line) => `# ${line}\n`)
    .join("");
  return {
    files: {
      "groups.yaml": groupsText,
      "workloads.yaml": "",
      ...workloadFiles,
      "scenario.yaml": preface + toText(scenario, 3),
    },
    groups: groups.map(({ id, nodes, min, max }) => ({ id, nodes: nodes.length, min, max })),
    pods: pods.length,
    notes,
  };
}
