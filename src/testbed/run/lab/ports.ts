import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

const handedOut = new Set<number>();

/** A free loopback port below the range of outgoing connections, which could take it before its server starts. */
export async function freePort(): Promise<number> {
  for (let attempts = 0; attempts < 1000; attempts++) {
    const port = randomInt(20_000, 32_000);
    if (handedOut.has(port)) continue;
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    await once(server.close(), "close");
    handedOut.add(port);
    return port;
  }
  throw new Error("no port from 20000 to 32000 is free on 127.0.0.1");
}
