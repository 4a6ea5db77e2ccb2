import type { DirectClient } from "./direct-client.js";
import type { Metadata } from "./model.js";
import { keyOf, listAndWatch } from "./watch.js";
import type { WatchOptions } from "./watch.js";

export interface MirrorOptions<Item, Kept> extends Pick<
  WatchOptions<Item>,
  "path" | "query" | "signal" | "onRestart" | "onResume"
> {
  /** What to remember of an object; undefined treats it as absent. */
  keep(item: Item): Kept | undefined;
  /** `now` is undefined once the object is gone, also if that happened while the watch was broken. */
  onChange?(now: Kept | undefined, before: Kept | undefined, key: string): void;
}

/** A map of the objects at a path, by `keyOf`, that stays current until `signal` aborts. */
export async function mirror<Item extends { metadata: Metadata }, Kept>(
  client: DirectClient,
  options: MirrorOptions<Item, Kept>,
): Promise<Map<string, Kept>> {
  const items = new Map<string, Kept>();
  function set(key: string, now: Kept | undefined): void {
    const before = items.get(key);
    if (now === undefined) items.delete(key);
    else items.set(key, now);
    if (now !== before) options.onChange?.(now, before, key);
  }
  await listAndWatch<Item>(client, {
    ...options,
    upsert: (item) => set(keyOf(item.metadata), options.keep(item)),
    remove: (item) => set(keyOf(item.metadata), undefined),
    listed: (present) => items.forEach((_, key) => present.has(key) || set(key, undefined)),
  });
  return items;
}
