import { InputError } from "../errors.js";
import { keys, labelValuePattern } from "./keys.js";
import { isClose } from "./nearest.js";
import type { KubeNode, Metadata } from "./node.js";
import { countGpus, parseAmounts } from "./quantity.js";
import type { Grouping, Settings } from "./settings.js";
import type { Behaviour } from "./simulation.js";
import { parseNode, parseSizes, toTemplate } from "./template.js";
import type { Sizes, Template } from "./template.js";
import { isFields } from "./yaml.js";

export interface GroupSpec extends Sizes {
  id: string;
  template: Template;
  behaviour: Behaviour;
}

/** A parsed YAML document and where it came from. */
export interface Document {
  source: string;
  value: unknown;
}

export function groupIdOf(metadata: Omit<Metadata, "name">, { by, key }: Grouping): string | undefined {
  const value = metadata[by] && Object.hasOwn(metadata[by], key) ? metadata[by][key] : undefined;
  return value ? metadata.annotations?.[keys.group] || value : undefined;
}

function describe({ source, value }: Document, index: number): string {
  const name = isFields(value) && isFields(value.metadata) ? value.metadata.name : undefined;
  return `${source}: template ${typeof name === "string" ? `"${name}"` : `#${index + 1}`}`;
}

function missingKeyError(
  nodes: KubeNode[],
  { source, grouping: { by, key } }: Settings,
  from: string,
): InputError {
  const close = (["labels", "annotations"] as const).flatMap((field) => {
    const present = new Set(nodes.flatMap((node) => Object.keys(node.metadata[field] ?? {})));
    return [...present]
      .filter((other) => isClose(key, other))
      .map((other) => `${field.slice(0, -1)} "${other}"`);
  });
  const setting = by === "labels" ? "fromNodeLabelKey" : "fromNodeAnnotationKey";
  return new InputError(
    `${source}: nodegroups.${setting}: no template in ${from} has the ${by.slice(0, -1)} "${key}", so there are no groups. ` +
      (close.length > 0 ? `Close to it: ${close.slice(0, 5).join(", ")}. ` : "") +
      "Add it to the templates, or change the key.",
    { kind: "no-groups" },
  );
}

function templateWarnings({ labels, annotations, status }: Template, gpuLabel: string): string[] {
  const sizeKeys: string[] = [keys.group, keys.min, keys.max, keys.desired];
  const warnings: string[] = [];
  if (gpuLabel in labels && countGpus(parseAmounts(status.allocatable)) === 0) {
    warnings.push(
      `has the GPU label ${gpuLabel} but no GPU resource, so the autoscaler will count its nodes as unready; add one, such as nvidia.com/gpu: 1`,
    );
  }
  for (const [key, value] of Object.entries(labels)) {
    if (sizeKeys.includes(key)) warnings.push(`label ${key} has no effect; make it an annotation`);
    if (!labelValuePattern.test(value)) {
      warnings.push(
        `label ${key}: "${value}" is not a valid label value, so the API server will reject these nodes`,
      );
    }
  }
  for (const key of Object.keys(annotations)) {
    if (key.startsWith("cluster-autoscaler.kwok.") && !sizeKeys.includes(key)) {
      warnings.push(`annotation ${key} has no effect; the known ones are ${sizeKeys.join(", ")}`);
    }
  }
  return warnings;
}

/** One group per value of the grouping key, shaped by the first template that has it. */
export function buildGroups(settings: Settings, templates: Document[], warnings: string[]): GroupSpec[] {
  const groups = new Map<string, GroupSpec>();
  const ungrouped: KubeNode[] = [];
  for (const [index, document] of templates.entries()) {
    const where = describe(document, index);
    const node = parseNode(document.value, where);
    const id = groupIdOf(node.metadata, settings.grouping);
    if (id === undefined) {
      ungrouped.push(node);
      if (settings.readNodesFrom === "configmap")
        warnings.push(`${where}: ignored, as it lacks "${settings.grouping.key}"`);
      continue;
    }
    if (groups.has(id)) continue;
    const template = toTemplate(node);
    if (!parseAmounts(template.status.allocatable).get("pods")) {
      throw new InputError(
        `${where}: status.allocatable.pods: missing or 0, so no pod would fit; add "pods: 110".`,
      );
    }
    const isTainted = template.taints.some(
      ({ key, effect }) => key === keys.providerTaint && effect === "NoSchedule",
    );
    if (!settings.skipTaint && !isTainted) {
      template.taints.push({ key: keys.providerTaint, value: "true", effect: "NoSchedule" });
    }
    warnings.push(...templateWarnings(template, settings.gpuLabel).map((warning) => `${where}: ${warning}`));
    groups.set(id, { id, template, behaviour: {}, ...parseSizes(template.annotations, where) });
  }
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
