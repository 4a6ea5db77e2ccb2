import { groupBy } from "../../../base/order.js";
import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";

/** Joins the parts of two proposals. Containers are the only list in a patch, and go by name. */
export function merged(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b))
    return [...groupBy([...a, ...b] as Fields[], ({ name }) => name).values()].map((alike) =>
      alike.reduce<unknown>(merged, {}),
    );
  if (!isFields(a) || !isFields(b)) return b === undefined ? a : b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merged(a[key], b[key])]));
}
