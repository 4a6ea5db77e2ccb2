import type { V1APIResource, V1APIResourceList } from "@kubernetes/client-node";
import { InputError, messageOf } from "../base/errors.js";
import { hasStatus, orMissing } from "./api-error.js";
import { apply } from "./apply.js";
import { path } from "./client.js";
import type { KubeClient } from "./client.js";
import { listAll } from "./list.js";
import type { Metadata } from "./model.js";
import { retrying } from "./retry.js";

export interface Kind {
  apiVersion: string;
  kind: string;
}

export interface KubeObject extends Kind {
  metadata: Metadata;
  spec?: Record<string, unknown>;
  status?: Record<string, unknown> & { phase?: string };
}

/** Objects of any kind, addressed through the API server's discovery. */
export interface Objects {
  readonly client: KubeClient;
  collectionPath(kind: Kind, namespace: string | undefined): Promise<string>;
  pathOf(object: KubeObject): Promise<string>;
  get(object: KubeObject): Promise<KubeObject | undefined>;
  list(kind: Kind, namespace: string | undefined, labelSelector: string): Promise<KubeObject[]>;
  /** Like `apply`, but never changes an object that someone else made. Undefined if the reply was lost. */
  create(object: KubeObject, body: object, source: string): Promise<KubeObject | undefined>;
  /** Applies `body` at the place of `object`. A refusal is an InputError that begins with `source`. */
  apply(object: KubeObject, body: object, source: string): Promise<KubeObject>;
  /** Deletes it without a grace period, provided that it still has its uid, if that is given. */
  remove(object: KubeObject): Promise<void>;
}

export function describeObject({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.name}`;
}

// A manifest with an unknown field is answered with 500.
const asRefusal =
  (source: string) =>
  (cause: unknown): never => {
    throw hasStatus(cause, 400, 404, 409, 422, 500)
      ? new InputError(`${source}: ${messageOf(cause)}. Correct the manifest.`, { cause })
      : cause;
  };

export function createObjects(client: KubeClient): Objects {
  const known = new Map<string, V1APIResource>();

  async function collectionPath({ apiVersion, kind }: Kind, namespace: string | undefined): Promise<string> {
    const [group = "", version] = apiVersion.split("/");
    const base = version === undefined ? path`/api/${group}` : path`/apis/${group}/${version}`;
    if (!known.has(`${base} ${kind}`)) {
      const found = await retrying(() => orMissing(client.json<V1APIResourceList>("GET", base)));
      for (const resource of found?.resources ?? [])
        if (!resource.name.includes("/")) known.set(`${base} ${resource.kind}`, resource);
    }
    const resource = known.get(`${base} ${kind}`);
    if (!resource)
      throw new InputError(
        `the cluster has no kind ${kind} in ${apiVersion}; check the spelling, or install its CRD first.`,
      );
    return `${base}${resource.namespaced && namespace ? path`/namespaces/${namespace}` : ""}/${resource.name}`;
  }

  const pathOf = async (object: KubeObject): Promise<string> =>
    (await collectionPath(object, object.metadata.namespace)) + path`/${object.metadata.name}`;

  return {
    client,
    collectionPath,
    pathOf,
    async get(object) {
      const target = await pathOf(object);
      return retrying(() => orMissing(client.json<KubeObject>("GET", target)));
    },
    async list({ apiVersion, kind }, namespace, labelSelector) {
      const items = await listAll<KubeObject>(client, await collectionPath({ apiVersion, kind }, namespace), {
        labelSelector,
      });
      return items.map((item) => ({ ...item, apiVersion, kind }));
    },
    async create(object, body, source) {
      const target = await collectionPath(object, object.metadata.namespace);
      let attempts = 0;
      const post = (): Promise<KubeObject | undefined> =>
        client.json<KubeObject>("POST", target, { body }).catch((error: unknown) => {
          // After a lost reply, it is our own.
          if (attempts++ === 0 || !hasStatus(error, 409)) throw error;
          return undefined;
        });
      return retrying(post).catch(asRefusal(source));
    },
    async apply(object, body, source) {
      const target = await pathOf(object);
      return retrying(() => apply<KubeObject>(client, target, body), { withinMs: 5000 }).catch(
        asRefusal(source),
      );
    },
    async remove(object) {
      const target = await pathOf(object);
      const body = {
        propagationPolicy: "Background",
        gracePeriodSeconds: 0,
        preconditions: { uid: object.metadata.uid },
      };
      await retrying(() => client.text("DELETE", target, { body })).catch((error: unknown) => {
        if (!hasStatus(error, 404, 409)) throw error;
      });
    },
  };
}
