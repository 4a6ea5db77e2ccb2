import type { V1ConfigMap } from "@kubernetes/client-node";
import { orMissing } from "./api-error.js";
import { apply } from "./apply.js";
import { path } from "./client.js";
import type { KubeClient, RequestOptions } from "./client.js";
import type { Metadata, Named } from "./model.js";
import type { StringMap } from "./node.js";

export type ConfigMap = Named<V1ConfigMap>;

export interface ObjectRef {
  namespace: string;
  name: string;
}

export function configMapPath({ namespace, name }: ObjectRef): string {
  return path`/api/v1/namespaces/${namespace}/configmaps/${name}`;
}

export function getConfigMap(
  client: KubeClient,
  ref: ObjectRef,
  options?: RequestOptions,
): Promise<ConfigMap | undefined> {
  return orMissing(client.json<ConfigMap>("GET", configMapPath(ref), options));
}

/** Unlike a POST, an apply lets RBAC limit creation to one name. */
export function applyConfigMap(
  client: KubeClient,
  metadata: Metadata & ObjectRef,
  data: StringMap,
  options?: RequestOptions,
): Promise<ConfigMap> {
  return apply(
    client,
    configMapPath(metadata),
    { apiVersion: "v1", kind: "ConfigMap", metadata, data },
    options,
  );
}
