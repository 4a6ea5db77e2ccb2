/** By code unit, which is the same on every machine. Whatever import writes is in such an order, so that of its input does not show. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

export const sortedEntries = <Value>(map: Map<string, Value>): [string, Value][] =>
  [...map].sort(([a], [b]) => compareText(a, b));

export const sortedValues = <Value>(map: Map<string, Value>): Value[] =>
  sortedEntries(map).map(([, value]) => value);

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
