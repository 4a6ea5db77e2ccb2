import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import pRetry from "p-retry";
import type { Response } from "undici";
import { messageOf } from "../../../base/errors.js";
import { proxyFor } from "../../../base/proxy.js";
import type { InstallContext } from "./cache.js";

export interface DownloadOptions extends InstallContext {
  headers?: Record<string, string>;
}

export class HttpError extends Error {
  readonly status: number;
  readonly challenge: string;

  constructor(url: string, { status, headers }: Response) {
    super(`${url}: HTTP ${status}`);
    this.status = status;
    this.challenge = headers.get("www-authenticate") ?? "";
  }
}

export const isOffline = (): boolean => !/^(0|false|)$/i.test(process.env.KWOK_GRPC_PROVIDER_OFFLINE ?? "");

/** A mirror serves the same paths as the official hosts. */
export function officialUrl(host: string, path: string): string {
  return `${process.env.KWOK_GRPC_PROVIDER_MIRROR?.replace(/\/$/, "") || `https://${host}`}/${path}`;
}

export const goArch = (): string =>
  ({ x64: "amd64", ppc64: "ppc64le" })[process.arch as string] ?? process.arch;

/** One request with its body read by `use`, again if it may go better. A silent host gets one more try, so that the user hears of it in seconds. */
async function get<Result>(
  url: string,
  options: DownloadOptions,
  use: (response: Response) => Promise<Result>,
): Promise<Result> {
  if (isOffline()) throw new Error("KWOK_GRPC_PROVIDER_OFFLINE is set");
  const { Agent, fetch, Pool, ProxyAgent } = await import("undici");
  const { headers, signal } = options;
  const connect = { timeout: 4000 };
  const timeouts = { headersTimeout: 6000, bodyTimeout: 30_000 };
  const dispatcher = new Agent({
    factory(origin) {
      const proxy = proxyFor(origin);
      return proxy
        ? new ProxyAgent({ uri: proxy.href, proxyTls: connect, ...timeouts })
        : new Pool(origin, { connect, ...timeouts });
    },
  });
  let hasAnswered = false;
  async function attempt(): Promise<Result> {
    // fetch follows redirects, and drops the Authorization header when one leads to another host.
    const response = await fetch(url, { dispatcher, headers, signal }).catch((error: Error) => {
      throw new Error(`${url}: ${messageOf(error.cause ?? error)}`, { cause: error });
    });
    hasAnswered = true;
    if (response.ok) return use(response);
    await response.body?.cancel();
    throw new HttpError(url, response);
  }
  return pRetry(attempt, {
    retries: 3,
    minTimeout: 200,
    signal,
    shouldRetry: ({ error, attemptNumber }) =>
      error instanceof HttpError
        ? error.status >= 500 || error.status === 429
        : hasAnswered || attemptNumber < 2,
  }).finally(() => dispatcher.destroy());
}

async function* chunksOf(url: string, { body }: Response, maxBytes: number): AsyncGenerator<Uint8Array> {
  let received = 0;
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      if ((received += chunk.length) > maxBytes) break;
      yield chunk;
    }
  } catch (cause) {
    throw new Error(`${url}: the download was cut off after ${received} bytes`, { cause });
  }
  if (received > maxBytes) throw new Error(`${url}: longer than the ${maxBytes} bytes that it may have`);
}

export function fetchBytes(
  url: string,
  options: DownloadOptions,
): Promise<{ bytes: Buffer; headers: Response["headers"] }> {
  return get(url, options, async (response) => {
    const chunks: Uint8Array[] = [];
    for await (const chunk of chunksOf(url, response, 4 * 2 ** 20)) chunks.push(chunk);
    return { bytes: Buffer.concat(chunks), headers: response.headers };
  });
}

export async function fetchText(url: string, options: DownloadOptions): Promise<string> {
  return (await fetchBytes(url, options)).bytes.toString();
}

/** Saves `url` as an executable file, and fails unless its SHA-256 is `sha256`, if one is given. */
export async function download(
  url: string,
  file: string,
  options: DownloadOptions & { sha256: string | undefined },
): Promise<void> {
  const { progress, sha256 } = options;
  const actual = await get(url, options, async (response) => {
    const size = Number(response.headers.get("content-length"));
    const hash = createHash("sha256");
    let received = 0;
    let quarters = 0;
    progress(`downloading ${url}`);
    async function* measured(): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunksOf(url, response, 2 ** 31)) {
        hash.update(chunk);
        received += chunk.length;
        const now = size > 0 ? Math.min(4, Math.floor((received / size) * 4)) : 0;
        if (now > quarters) progress(`  ${(quarters = now) * 25}% of ${Math.ceil(size / 2 ** 20)} MiB`);
        yield chunk;
      }
    }
    await pipeline(measured, createWriteStream(file, { mode: 0o755 }));
    return hash.digest("hex");
  });
  if (sha256 !== undefined && actual !== sha256)
    throw new Error(
      `${url}: its SHA-256 digest is ${actual}, but the release lists ${sha256.slice(0, 64) || "none"}`,
    );
}
