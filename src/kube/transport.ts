import http from "node:http";
import type { IncomingMessage } from "node:http";
import { urlToHttpOptions } from "node:url";
import { packageVersion } from "../base/package-files.js";
import { ApiError } from "./api-error.js";
import { jsonOf } from "./client.js";
import type { KubeClient, RequestOptions, Verb } from "./client.js";
import { resolveCredentials } from "./credentials.js";
import type { Credentials } from "./credentials.js";
import type { Connection } from "./kubeconfig.js";
import https from "node:https";

type OpenOptions = RequestOptions & { signal?: AbortSignal };

/** A client on this thread, which can therefore stream a reply. */
export interface DirectClient extends KubeClient {
  /** Its connections cannot break in silence, so a watch need not be renewed to find that out. */
  readonly keepsWatches?: boolean;
  open(verb: Verb, path: string, options?: OpenOptions): Promise<IncomingMessage>;
  /** Closes the connections that are kept for later requests. */
  dropIdle(): void;
}

function readBody(response: IncomingMessage): Promise<string> {
  // Events, not stream/consumers: its async iteration costs more than a small reply does.
  return new Promise((resolve, reject) => {
    let body = "";
    response.setEncoding("utf8").on("data", (chunk: string) => (body += chunk));
    response.on("end", () => resolve(body)).on("error", reject);
  });
}

export interface TransportOptions {
  /** Reads the kubeconfig again, after the server refused its credentials. */
  reload: (context: string | undefined) => Promise<Connection>;
  onError?: (code: string) => void;
}

/** Apart from the reading of kubeconfigs, so that a thread can use it without loading their parsers. */
export function createTransport(first: Connection, { reload, onError }: TransportOptions): DirectClient {
  let connection = first;
  const { server, context, namespace } = connection;
  const url = new URL(server);
  const { protocol, hostname, port } = urlToHttpOptions(url);
  const transport = protocol === "http:" ? http : https;
  const basePath = url.pathname.replace(/\/$/, "");
  const userAgent = `kwok-grpc-provider/${packageVersion()}`;
  let current: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  let resolvedAt = 0;
  let isRefreshing = false;
  let wasRefused = false;
  let isClosed = false;

  async function refresh(): Promise<Credentials> {
    // Stay on this context even if the user's kubeconfig moves on to another cluster.
    if (wasRefused) connection = { ...(await reload(context)), server };
    wasRefused = false;
    return (current = await resolveCredentials(connection, current));
  }

  function credentials(): Promise<Credentials> {
    const isStale = wasRefused || Date.now() > (current?.expiresAt ?? Infinity);
    if (!pending || (isStale && !isRefreshing && Date.now() - resolvedAt > 500)) {
      isRefreshing = true;
      resolvedAt = Date.now();
      pending = refresh().finally(() => (isRefreshing = false));
      pending.catch(() => (wasRefused = true));
    }
    return pending;
  }

  async function open(verb: Verb, target: string, options: OpenOptions = {}): Promise<IncomingMessage> {
    const { agent, tls, headers: authHeaders } = await credentials();
    if (isClosed) throw new Error("the Kubernetes client is closed");
    const {
      timeoutMs = 30_000,
      accept = "application/json",
      contentType = "application/json",
      deadline,
    } = options;
    const signal = deadline ? AbortSignal.timeout(Math.max(0, deadline - Date.now())) : options.signal;
    const entries = Object.entries(options.query ?? {}).filter((entry): entry is [string, string] =>
      Boolean(entry[1]),
    );
    const search = entries.length > 0 ? `?${new URLSearchParams(entries).toString()}` : "";
    const body = jsonOf(options.body);
    const content = body && { "content-type": contentType, "content-length": Buffer.byteLength(body) };
    const headers = { ...authHeaders, "user-agent": userAgent, accept, ...content };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const address = { protocol, hostname, port, path: basePath + target + search };
      const request = transport.request(
        { ...address, ...tls, method: verb, agent, headers, signal, timeout: timeoutMs },
        resolve,
      );
      let isExcused = false;
      request.on("timeout", () => {
        isExcused = options.isImpatient === true;
        request.destroy(new Error(`no reply from ${server} for ${timeoutMs} ms`));
      });
      request.on("error", (error) => {
        if (!isClosed && !isExcused && !signal?.aborted) onError?.("network");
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
    context,
    namespace,
    open,
    text,
    json: async <Result>(verb: Verb, target: string, options?: RequestOptions) =>
      JSON.parse(await text(verb, target, options)) as Result,
    dropIdle() {
      for (const socket of Object.values(current?.agent.freeSockets ?? {}).flat()) socket?.destroy();
    },
    close() {
      isClosed = true;
      current?.agent.destroy();
    },
  };
}
