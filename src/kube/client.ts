export interface ClusterAccess {
  kubeconfig?: string;
  context?: string;
}

export type Query = Record<string, string | undefined>;

export interface RequestOptions {
  query?: Query;
  /** A value, or its JSON. */
  body?: object | string;
  contentType?: string;
  accept?: string;
  /** How long the connection may stay silent; 0 for ever. */
  timeoutMs?: number;
  /** Its timeout is short so that it holds nothing up, and is not counted as an error. */
  isImpatient?: boolean;
  /** When to give up, as from Date.now(). */
  deadline?: number;
}

export type Verb = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** JSON over kept-alive connections. It makes one attempt per call; callers decide what is safe to repeat. */
export interface KubeClient {
  readonly server: string;
  /** Absent under a pod's service account. */
  readonly context: string | undefined;
  /** The namespace of the kubeconfig's context or of the pod's service account. */
  readonly namespace: string;

  text(verb: Verb, path: string, options?: RequestOptions): Promise<string>;
  json<Result>(verb: Verb, path: string, options?: RequestOptions): Promise<Result>;
  close(): void;
}

export const mergePatch = "application/merge-patch+json";
export const metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

/** A path whose interpolated parts cannot add segments or a query. */
export function path(literals: TemplateStringsArray, ...parts: string[]): string {
  return String.raw(literals, ...parts.map(encodeURIComponent));
}

export function jsonOf(body: RequestOptions["body"]): string | undefined {
  return typeof body === "object" ? JSON.stringify(body) : body;
}

export function selectorOf(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map((label) => label.join("="))
    .join(",");
}
