import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../errors.js";

export type Progress = (message: string) => void;

async function get(url: string): Promise<Response> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`cannot download ${url}: ${messageOf(error.cause ?? error)}`, { cause: error });
  });
  if (!response.ok) throw new Error(`cannot download ${url}: HTTP ${response.status}`);
  return response;
}

export async function fetchText(url: string): Promise<string> {
  return (await get(url)).text();
}

/** Saves `url` as an executable file, and fails unless its SHA-256 is `checksum`, if one is given. */
export async function download(
  url: string,
  file: string,
  checksum: string | undefined,
  progress: Progress,
): Promise<void> {
  const { body, headers } = await get(url);
  const size = Number(headers.get("content-length"));
  const hash = createHash("sha256");
  let received = 0;
  let quarters = 0;
  progress(`downloading ${url}`);
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      received += chunk.length;
      const now = size > 0 ? Math.floor((received / size) * 4) : 0;
      if (now > quarters) progress(`  ${(quarters = now) * 25}% of ${Math.ceil(size / 2 ** 20)} MiB`);
      yield chunk;
    }
  }
  await pipeline(measured, createWriteStream(file, { mode: 0o755 }));
  const actual = hash.digest("hex");
  if (checksum !== undefined && actual !== checksum) {
    throw new Error(
      `${url}: checksum is ${actual}, but the release lists ${checksum.slice(0, 64) || "none"}. Try again.`,
    );
  }
}
