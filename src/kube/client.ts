import http from "node:http";
import type { IncomingMessage } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { packageVersion } from "../package-files.js";
import { ApiError } from "./api-error.js";
import { loadKubeConfig, resolveCredentials } from "./credentials.js";
import type { ClusterAccess, Credentials } from "./credentials.js";

export type Query = Record<string, string | undefined>;

export interface RequestOptions {
  query?: Query;
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** How long the connection may stay silent. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export type Verb = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** JSON over kept-alive connections. It makes one attempt per call; callers decide what is safe to repeat. */
export interface KubeClient {
  readonly server: string;
  /** The namespace of the kubeconfig's context or of the pod's service account. */
  readonly namespace: string;
  open(verb: Verb, path: string, options?: RequestOptions): Promise<IncomingMessage>;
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

function readBody(response: IncomingMessage): Promise<string> {
  // Events, not stream/consumers: its async iteration costs more than a small reply does.
  return new Promise((resolve, reject) => {
    let body = "";
    response.setEncoding("utf8").on("data", (chunk: string) => (body += chunk));
    response.on("end", () => resolve(body)).on("error", reject);
  });
}

export function createKubeClient(access: ClusterAccess, onError?: (code: string) => void): KubeClient {
  let config = loadKubeConfig(access);
  const server = config.getCurrentCluster()?.server ?? "";
  const url = new URL(server);
  const { protocol, hostname, port } = urlToHttpOptions(url);
  const transport = protocol === "http:" ? http : https;
  const basePath = url.pathname.replace(/\/$/, "");
  const userAgent = `kwok-grpc-provider/${packageVersion()}`;
  // Stay on this context even if the user's kubeconfig moves on to another cluster.
  const pinned = { ...access, context: config.currentContext };
  let current: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  let resolvedAt = 0;
  let wasRefused = false;
  let isClosed = false;

  async function refresh(): Promise<Credentials> {
    if (wasRefused) config = loadKubeConfig(pinned);
    wasRefused = false;
    const next = await resolveCredentials(config);
    current = current?.identity === next.identity ? { ...next, agent: current.agent } : next;
    return current;
  }

  function credentials(): Promise<Credentials> {
    if (!pending || Date.now() - resolvedAt > (wasRefused ? 500 : 60_000)) {
      resolvedAt = Date.now();
      pending = refresh();
      pending.catch(() => (wasRefused = true));
    }
    return pending;
  }

  async function open(verb: Verb, target: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    const { agent, auth, headers: authHeaders } = await credentials();
    if (isClosed) throw new Error("the Kubernetes client is closed");
    const {
      timeoutMs = 30_000,
      accept = "application/json",
      contentType = "application/json",
      signal,
    } = options;
    const entries = Object.entries(options.query ?? {}).filter((entry): entry is [string, string] =>
      Boolean(entry[1]),
    );
    const search = entries.length > 0 ? `?${new URLSearchParams(entries).toString()}` : "";
    const body = options.body === undefined ? undefined : Buffer.from(JSON.stringify(options.body));
    const content = body && { "content-type": contentType, "content-length": body.length };
    const headers = { ...authHeaders, "user-agent": userAgent, accept, ...content };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const address = { protocol, hostname, port, path: basePath + target + search };
      const request = transport.request(
        { ...address, method: verb, agent, auth, headers, signal, timeout: timeoutMs },
        resolve,
      );
      request.on("timeout", () => request.destroy(new Error(`no reply from ${server} for ${timeoutMs} ms`)));
      request.on("error", (error) => {
        if (!isClosed && !signal?.aborted) onError?.("network");
        reject(error);
      });
      request.end(body);
    });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    if (status === 401) wasRefused = true;
    if (status !== 404) onError?.(String(status));
    throw new ApiError(status, await readBody(response), response.headers["retry-after"]);
  }

  const text: KubeClient["text"] = async (verb, target, options) =>
    readBody(await open(verb, target, options));

  return {
    server,
    namespace: config.getContextObject(config.currentContext)?.namespace?.trim() || "default",
    open,
    text,
    json: async <Result>(verb: Verb, target: string, options?: RequestOptions) =>
      JSON.parse(await text(verb, target, options)) as Result,
    close() {
      isClosed = true;
      current?.agent.destroy();
    },
  };
}
