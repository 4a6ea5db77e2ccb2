import { z } from "zod";
import { check } from "../../base/schema.js";
import { isFields } from "../../base/yaml.js";
import type { Document } from "../../base/yaml.js";

const sliceSchema = z.object({
  apiVersion: z
    .string()
    .regex(/^resource\.k8s\.io\/\w+$/, "write resource.k8s.io/v1")
    .default("resource.k8s.io/v1"),
  spec: z.looseObject({
    nodeName: z.string("write the name of the template that has these devices"),
    driver: z.string(),
    pool: z.object({ name: z.string().default("") }).prefault({}),
  }),
});

const csiNodeSchema = z.object({
  metadata: z.object({ name: z.string("write the name of the template that has these drivers") }),
  spec: z.object({ drivers: z.array(z.looseObject({ name: z.string() })).default([]) }).prefault({}),
});

export type CsiDriver = z.output<typeof csiNodeSchema>["spec"]["drivers"][number];

/** The objects that each node of a group gets its own copies of. */
export interface Equipment {
  slices: z.output<typeof sliceSchema>[];
  /** Set if the nodes have a CSINode. */
  csiDrivers?: CsiDriver[];
}

/** Either all groups' nodes have a CSINode, or none. */
export const makesCsiNodes = (groups: { equipment: Equipment }[]): boolean =>
  groups.some(({ equipment }) => equipment.csiDrivers);

export function isEquipment(value: unknown): boolean {
  return isFields(value) && (value.kind === "ResourceSlice" || value.kind === "CSINode");
}

/** Sorts ResourceSlices and CSINodes by the name of their template. */
export function readEquipment(documents: Document[]): Map<string, Equipment & { documents: Document[] }> {
  const byTemplate = new Map<string, Equipment & { documents: Document[] }>();
  const of = (name: string, document: Document): Equipment => {
    const entry = byTemplate.get(name) ?? { slices: [], documents: [] };
    byTemplate.set(name, entry);
    entry.documents.push(document);
    return entry;
  };
  for (const document of documents) {
    const { kind, metadata } = document.value as { kind: string; metadata?: { name?: string } };
    const where = `${document.source}: ${kind} ${metadata?.name ?? ""}`.trimEnd();
    if (kind === "CSINode") {
      const csiNode = check(csiNodeSchema, document.value, where);
      const equipment = of(csiNode.metadata.name, document);
      equipment.csiDrivers = [...(equipment.csiDrivers ?? []), ...csiNode.spec.drivers];
    } else {
      const slice = check(sliceSchema, document.value, where);
      of(slice.spec.nodeName, document).slices.push(slice);
    }
  }
  return byTemplate;
}
