import { isDeepStrictEqual } from "node:util";
import { nearest } from "../../base/nearest.js";
import { countGpus, parseAmounts } from "../../base/quantity.js";
import type { Shape, Shapes } from "./groups.js";
import { keys, labelValuePattern } from "./keys.js";
import type { Template } from "./template.js";
import { zoneIn } from "./zones.js";

const sizeKeys: string[] = [keys.group, keys.min, keys.max, keys.desired];

export function templateWarnings({ labels, annotations, status }: Template, gpuLabel: string): string[] {
  const warnings: string[] = [];
  if (gpuLabel in labels && countGpus(parseAmounts(status.allocatable)) === 0) {
    warnings.push(
      `has the GPU label ${gpuLabel} but no GPU resource, so the autoscaler will count its nodes as unready; add one, such as nvidia.com/gpu: 1`,
    );
  }
  for (const [key, value] of Object.entries(labels)) {
    if (sizeKeys.includes(key)) warnings.push(`label ${key} has no effect; make it an annotation`);
    if (!labelValuePattern.test(value))
      warnings.push(
        `label ${key}: "${value}" is not a valid label value, so the API server will reject these nodes`,
      );
  }
  for (const key of Object.keys(annotations)) {
    if (key.startsWith("cluster-autoscaler.kwok.") && !sizeKeys.includes(key))
      warnings.push(`annotation ${key} has no effect; the nearest known one is ${nearest(key, sizeKeys)}`);
  }
  return warnings;
}

const aspects: Record<string, (template: Template) => unknown> = {
  resources: ({ status }) => parseAmounts(status.allocatable),
  zone: ({ labels }) => zoneIn(labels),
  labels: ({ labels }) => new Map(Object.entries(labels).filter(([key]) => !/zone/i.test(key))),
  taints: ({ taints }) => new Set(taints.map((taint) => JSON.stringify(taint))),
  "min-count": ({ annotations }) => annotations[keys.min],
  "max-count": ({ annotations }) => annotations[keys.max],
  "desired-count": ({ annotations }) => annotations[keys.desired],
};

/** What a group loses by taking its shape from `used` and not from `other`. */
function differencesBetween(used: Shape, other: Shape): string[] {
  return [
    ...Object.entries(aspects).flatMap(([name, read]) =>
      read(other.template) === undefined || isDeepStrictEqual(read(used.template), read(other.template))
        ? []
        : [name],
    ),
    ...(other.equipment.slices.length > used.equipment.slices.length ? ["ResourceSlices"] : []),
    ...(other.equipment.csiDrivers && !used.equipment.csiDrivers ? ["CSINode"] : []),
  ];
}

/** Of a group's templates that no node is made from, those that would have given another node. */
export function unusedWarnings(id: string, [first, ...others]: Shapes, used: Set<Shape>): string[] {
  const lost = others
    .filter((shape) => !used.has(shape))
    .map((shape) => ({ where: shape.where, differences: differencesBetween(first, shape) }))
    .filter(({ differences }) => differences.length > 0);
  if (!lost[0]) return [];
  const differences = new Set(lost.flatMap((each) => each.differences));
  return [
    `${lost[0].where}${lost.length > 1 ? ` (and ${lost.length - 1} more)` : ""} differs from ${first.where.split(": template ").at(-1)} (${[...differences].join(", ")}) and is not used, as the first template of group "${id}" gives its shape. Give it a group of its own, or set the group's zones or offerings in the simulation`,
  ];
}
