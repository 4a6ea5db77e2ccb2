import { InputError } from "../../base/errors.js";
import { isClose } from "../../base/nearest.js";
import { parseAmounts } from "../../base/quantity.js";
import { isFields } from "../../base/yaml.js";
import type { Document } from "../../base/yaml.js";
import type { KubeNode, Metadata, Taint } from "../../kube/node.js";
import { isEquipment, readEquipment } from "./equipment.js";
import type { Equipment } from "./equipment.js";
import { keys } from "./keys.js";
import { limits } from "./limits.js";
import type { Grouping, Settings } from "./settings.js";
import type { Behaviour } from "./simulation.js";
import { differencesBetween, templateWarnings } from "./template-warnings.js";
import { parseNode, startupTaintPrefix, toTemplate } from "./template.js";
import type { Sizes, Template } from "./template.js";

export interface GroupSpec extends Sizes {
  id: string;
  template: Template;
  equipment: Equipment;
  behaviour: Behaviour;
}

/** A group as its template gives it, before the simulation has its say. */
export interface Shape extends Pick<GroupSpec, "id" | "template" | "equipment"> {
  where: string;
  /** Left out of the template, since nothing would lift them. */
  startupTaints: Taint[];
  documents: Document[];
}

export function groupIdOf(metadata: Omit<Metadata, "name">, { by, key }: Grouping): string | undefined {
  const value = metadata[by] && Object.hasOwn(metadata[by], key) ? metadata[by][key] : undefined;
  return value ? metadata.annotations?.[keys.group] || value : undefined;
}

function nameOf({ value }: Document, index: number): string {
  const name = isFields(value) && isFields(value.metadata) ? value.metadata.name : undefined;
  return typeof name === "string" ? `"${name}"` : `#${index + 1}`;
}

function missingKeyError(
  nodes: KubeNode[],
  { source, grouping: { by, key } }: Settings,
  from: string,
): InputError {
  const setting = by === "labels" ? "fromNodeLabelKey" : "fromNodeAnnotationKey";
  if (nodes.some(({ metadata }) => metadata[by]?.[key] === "")) {
    return new InputError(
      `${source}: nodegroups.${setting}: the ${by.slice(0, -1)} "${key}" is on the templates in ${from}, but its value is empty, so it cannot name a group. Give it a value, or group by another key.`,
      { kind: "no-groups" },
    );
  }
  const close = (["labels", "annotations"] as const).flatMap((field) => {
    const present = new Set(nodes.flatMap((node) => Object.keys(node.metadata[field] ?? {})));
    return [...present]
      .filter((other) => isClose(key, other))
      .map((other) => `${field.slice(0, -1)} "${other}"`);
  });
  return new InputError(
    `${source}: nodegroups.${setting}: no template in ${from} has the ${by.slice(0, -1)} "${key}", so there are no groups. ` +
      (close.length > 0 ? `Close to it: ${close.slice(0, 5).join(", ")}. ` : "") +
      "Add it to the templates, or change the key.",
    { kind: "no-groups" },
  );
}

function checkUsable(id: string, template: Template, where: string): void {
  if (!parseAmounts(template.status.allocatable).get("pods"))
    throw new InputError(
      `${where}: status.allocatable.pods: missing or 0, so no pod would fit; add "pods: 110".`,
    );
  if (id.length > limits.nameLength)
    throw new InputError(
      `${where}: its group's name is longer than the limit of ${limits.nameLength} characters; shorten it.`,
    );
  if (Buffer.byteLength(JSON.stringify(template)) > limits.templateBytes)
    throw new InputError(
      `${where}: larger than the limit of 1 MiB for a template; drop annotations, labels or status.images.`,
    );
}

/** One shape per value of the grouping key, from the first template that has it. */
export function buildShapes(settings: Settings, documents: Document[], warnings: string[]): Shape[] {
  const groups = new Map<string, Shape & { name: string; written: Template }>();
  const unused = new Map<string, { first: string; count: number; differences: Set<string> }>();
  const ungrouped: KubeNode[] = [];
  const equipment = readEquipment(documents.filter(({ value }) => isEquipment(value)));
  const unclaimed = new Map(equipment);
  const templates = documents.filter(({ value }) => !isEquipment(value));
  for (const [index, document] of templates.entries()) {
    const name = nameOf(document, index);
    const where = `${document.source}: template ${name}`;
    const node = parseNode(document.value, where);
    const id = groupIdOf(node.metadata, settings.grouping);
    const { documents: companions = [], ...own } = equipment.get(node.metadata.name) ?? {
      slices: [],
      csiDrivers: undefined,
    };
    unclaimed.delete(node.metadata.name);
    if (id === undefined) {
      ungrouped.push(node);
      const { by, key } = settings.grouping;
      if (settings.readNodesFrom === "configmap")
        warnings.push(
          `${where}: ignored, as ${node.metadata[by]?.[key] === "" ? `its "${key}" is empty` : `it lacks "${key}"`}`,
        );
      continue;
    }
    const written = toTemplate(node);
    const first = groups.get(id);
    if (first) {
      const differences = differencesBetween(first.written, written);
      if (own.slices.length > first.equipment.slices.length) differences.push("ResourceSlices");
      if (own.csiDrivers && !first.equipment.csiDrivers) differences.push("CSINode");
      if (differences.length === 0) continue;
      const earlier = unused.get(id) ?? { first: where, count: 0, differences: [] };
      unused.set(id, {
        ...earlier,
        count: earlier.count + 1,
        differences: new Set([...earlier.differences, ...differences]),
      });
      continue;
    }
    checkUsable(id, written, where);
    const isTainted = written.taints.some(
      ({ key, effect }) => key === keys.providerTaint && effect === "NoSchedule",
    );
    const ours =
      settings.skipTaint || isTainted
        ? []
        : [{ key: keys.providerTaint, value: "true", effect: "NoSchedule" }];
    for (const warning of templateWarnings(written, settings.gpuLabel)) warnings.push(`${where}: ${warning}`);
    groups.set(id, {
      id,
      name,
      where,
      written,
      template: { ...written, taints: [...written.taints, ...ours] },
      equipment: own,
      startupTaints: (node.spec?.taints ?? []).filter(({ key }) => startupTaintPrefix.test(key)),
      documents: [document, ...companions],
    });
  }
  for (const [id, { first, count, differences }] of unused) {
    warnings.push(
      `${first}${count > 1 ? ` (and ${count - 1} more)` : ""} differs from ${groups.get(id)?.name} (${[...differences].join(", ")}) and is not used, as the first template of group "${id}" gives its shape. Give it a group of its own, or set the group's zones in the simulation`,
    );
  }
  for (const [
    name,
    {
      documents: [first],
    },
  ] of unclaimed)
    warnings.push(
      `${first?.source}: a ResourceSlice or CSINode belongs to "${name}", but no template has that name, so it is not used`,
    );
  if (groups.size === 0) {
    const sources = [...new Set(templates.map(({ source }) => source))].join(", ");
    throw missingKeyError(
      ungrouped,
      settings,
      sources || (settings.readNodesFrom === "cluster" ? "the cluster" : "the input"),
    );
  }
  if (settings.grouping.key === keys.hostname) {
    warnings.push(
      `${settings.source}: grouping by ${keys.hostname} makes one group per machine, and each new node gets its own hostname, so a pod that selects the template's will never schedule; group by a label that nodes share`,
    );
  }
  return [...groups.values()];
}
