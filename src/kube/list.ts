import type { V1ListMeta } from "@kubernetes/client-node";
import type { KubeClient, Query } from "./client.js";
import type { Json, With } from "./model.js";
import { retrying } from "./retry.js";

export interface Page<Item> {
  metadata: With<Json<V1ListMeta>, "resourceVersion">;
  items: Item[];
}

/** Pages of kubectl's size. For each, etcd counts all that is left, so smaller ones make a large list slow. */
export async function* listPages<Item>(
  client: KubeClient,
  path: string,
  query: Query = {},
  signal?: AbortSignal,
): AsyncGenerator<Page<Item>> {
  let token: string | undefined;
  do {
    signal?.throwIfAborted();
    const options = { query: { ...query, limit: "500", continue: token } };
    // Retrying a later page saves starting again; a failure of the first is the caller's to handle.
    const get = (): Promise<Page<Item>> => client.json<Page<Item>>("GET", path, options);
    const page = await (token ? retrying(get, { withinMs: 5000 }) : get());
    yield page;
    token = page.metadata.continue;
  } while (token);
}

export async function listAll<Item>(client: KubeClient, path: string, query?: Query): Promise<Item[]> {
  return retrying(
    async () => {
      const items: Item[] = [];
      for await (const page of listPages<Item>(client, path, query)) items.push(...page.items);
      return items;
    },
    { withinMs: 5000 },
  );
}
