import { z } from "zod";
import { strict } from "../../base/schema.js";
import { taintEffects } from "../../kube/node.js";
import type { StringMap } from "../../kube/node.js";
import { keys, labelValuePattern } from "./keys.js";
import { quantity } from "./template.js";
import type { Template } from "./template.js";

/** Below this key, null is a value: it says what the template lacks. So the whole of it is kept, or replaced, as one. */
export const advertisedKey = "advertised";

const labelValue = z.string().regex(labelValuePattern, "use up to 63 letters, digits, '-', '_' and '.'");
const labels = z.record(
  z.string(),
  labelValue.nullable(),
  "write a value for each label, or null to hide it",
);
const amounts = z.record(
  z.string(),
  quantity.nullable(),
  "write an amount for each resource, or null to hide it",
);
const taint = strict({ key: z.string(), value: labelValue.optional(), effect: z.enum(taintEffects) });

export const advertisedSchema = strict({
  metadata: strict({ labels }).partial(),
  spec: strict({ taints: z.array(taint).nullable() }).partial(),
  status: strict({ capacity: amounts, allocatable: amounts }).partial(),
}).partial();
export type Advertised = z.output<typeof advertisedSchema>;

const merged = (map: StringMap, patch: Record<string, string | null> = {}): StringMap =>
  Object.fromEntries(
    Object.entries({ ...map, ...patch }).filter((entry): entry is [string, string] => entry[1] !== null),
  );

/** Returns the template that the autoscaler is shown. It keeps the provider's taint, or real pods would ask for fake nodes. */
export function asAdvertised(template: Template, { metadata, spec, status }: Advertised = {}): Template {
  const own = template.taints.filter(({ key }) => key === keys.providerTaint);
  const others = (spec?.taints ?? []).filter(({ key }) => key !== keys.providerTaint);
  return {
    ...template,
    labels: merged(template.labels, metadata?.labels),
    taints: spec?.taints === undefined ? template.taints : [...others, ...own],
    status: {
      ...template.status,
      capacity: merged(template.status.capacity, status?.capacity),
      allocatable: merged(template.status.allocatable, status?.allocatable),
    },
  };
}
