import { sumOf } from "../base/sum.js";
import type { StringMap } from "./node.js";
import { holds } from "./selector.js";
import type { Requirement } from "./selector.js";

type Entry<Item> = [item: Item, labels: StringMap];

/** No label's key has a space. */
const namespaceKey = " namespace";

/** Returns an object's labels, with one more that `inNamespaces` selects by. */
export const withNamespace = ({
  labels,
  namespace,
}: {
  labels: StringMap;
  namespace: string;
}): StringMap => ({
  ...labels,
  [namespaceKey]: namespace,
});

export const inNamespaces = (values: string[]): Requirement => ({
  key: namespaceKey,
  operator: "In",
  values,
});

/** Finds the items that a selector matches without a look at all, as a cluster has thousands of both. */
export class LabelIndex<Item> {
  private readonly entries: Entry<Item>[];
  private readonly byKey = new Map<string, Map<string, Entry<Item>[]>>();

  constructor(entries: Entry<Item>[]) {
    this.entries = entries;
  }

  matching(requirements: Requirement[]): Item[] {
    let fewest = [this.entries];
    const sizeOf = (lists: Entry<Item>[][]): number => sumOf(lists, ({ length }) => length);
    for (const { key, operator, values } of requirements) {
      if (operator !== "In") continue;
      const lists = [...new Set(values)].map((value) => this.byValue(key).get(value) ?? []);
      if (sizeOf(lists) < sizeOf(fewest)) fewest = lists;
    }
    return fewest.flatMap((list) =>
      list.filter(([, labels]) => requirements.every((each) => holds(each, labels))).map(([item]) => item),
    );
  }

  private byValue(key: string): Map<string, Entry<Item>[]> {
    const known = this.byKey.get(key);
    if (known) return known;
    const index = new Map<string, Entry<Item>[]>();
    for (const entry of this.entries) {
      const value = entry[1][key];
      if (value !== undefined && !index.get(value)?.push(entry)) index.set(value, [entry]);
    }
    this.byKey.set(key, index);
    return index;
  }
}
