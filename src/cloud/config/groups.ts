import { InputError } from "../../base/errors.js";
import { isClose } from "../../base/nearest.js";
import { parseAmounts } from "../../base/quantity.js";
import { isFields } from "../../base/yaml.js";
import type { Document } from "../../base/yaml.js";
import type { Metadata } from "../../kube/model.js";
import type { KubeNode, Taint } from "../../kube/node.js";
import { isEquipment, readEquipment } from "./equipment.js";
import type { Equipment } from "./equipment.js";
import { keys } from "./keys.js";
import { limits } from "./limits.js";
import type { Offering } from "./offerings.js";
import type { Grouping, Settings } from "./settings.js";
import type { Behaviour } from "./simulation.js";
import { parseNode, startupTaintPrefix, toTemplate } from "./template.js";
import type { Sizes, Template } from "./template.js";

export interface GroupSpec extends Sizes {
  id: string;
  /** The first offering's. The autoscaler is shown it, as the group's `advertised` has it. */
  template: Template;
  equipment: Equipment;
  offerings: [Offering, ...Offering[]];
  behaviour: Behaviour;
}

/** One Node of the input, before the simulation has its say. */
export interface Shape extends Pick<GroupSpec, "template" | "equipment"> {
  /** Its metadata.name. */
  name: string;
  where: string;
  /** Left out of the template, since nothing would lift them. */
  startupTaints: Taint[];
  documents: Document[];
}

export type Shapes = [Shape, ...Shape[]];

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

export function checkUsable(id: string, { template, where }: Shape): void {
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

function withOurTaint(template: Template): Template {
  const taint = { key: keys.providerTaint, value: "true", effect: "NoSchedule" };
  return template.taints.some(({ key, effect }) => key === taint.key && effect === taint.effect)
    ? template
    : { ...template, taints: [...template.taints, taint] };
}

/** By group, its templates in the order written. */
export function buildShapes(
  settings: Settings,
  documents: Document[],
  warnings: string[],
): Map<string, Shapes> {
  const groups = new Map<string, Shapes>();
  const ungrouped: KubeNode[] = [];
  const equipment = readEquipment(documents.filter(({ value }) => isEquipment(value)));
  const unclaimed = new Map(equipment);
  const templates = documents.filter(({ value }) => !isEquipment(value));
  for (const [index, document] of templates.entries()) {
    const where = `${document.source}: template ${nameOf(document, index)}`;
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
    const shape = {
      name: node.metadata.name,
      where,
      template: settings.skipTaint ? toTemplate(node) : withOurTaint(toTemplate(node)),
      equipment: own,
      startupTaints: (node.spec?.taints ?? []).filter(({ key }) => startupTaintPrefix.test(key)),
      documents: [document, ...companions],
    };
    if (!groups.get(id)?.push(shape)) groups.set(id, [shape]);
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
  return groups;
}
