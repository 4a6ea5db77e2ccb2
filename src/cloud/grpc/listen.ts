import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { lstat, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import type { AddressInfo, ListenOptions, Server, Socket } from "node:net";
import type { Address } from "./address.js";

export interface Listener {
  /** With the port that was picked. */
  address: Address;
  /** Takes no more connections, and resolves once the open ones have ended. Any that is left after `graceMs` is cut. */
  close(graceMs: number): Promise<void>;
}

/** A killed server leaves its socket file behind; one that still answers is left alone. */
async function removeStaleSocket(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => undefined))?.isSocket()) return;
  const probe = connect(path);
  await once(probe, "connect").then(
    () => void probe.destroy(),
    () => rm(path),
  );
}

export async function listen(address: Address, accept: (socket: Socket) => void): Promise<Listener> {
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  async function bind(options: ListenOptions): Promise<Server> {
    const server = createServer({ noDelay: true }, (socket) => {
      sockets.add(socket.on("close", () => sockets.delete(socket)));
      accept(socket);
    });
    await once(server.listen(options), "listening");
    servers.push(server);
    return server;
  }
  async function close(graceMs: number): Promise<void> {
    const timer = setTimeout(() => sockets.forEach((socket) => socket.destroy()), graceMs);
    await Promise.all(servers.map((server) => once(server.close(), "close")));
    clearTimeout(timer);
  }

  if ("socket" in address) {
    await removeStaleSocket(address.socket);
    await bind({ path: address.socket });
    return { address, close };
  }
  const hosts = new Set((await lookup(address.host, { all: true })).map((found) => found.address));
  let { port } = address;
  let lack: unknown;
  for (const host of hosts) {
    try {
      ({ port } = (await bind({ host, port })).address() as AddressInfo);
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      // `localhost` may name an address of each family, and a machine may lack one of the two.
      if (/^(EADDRNOTAVAIL|EAFNOSUPPORT)$/.test(code)) {
        lack = error;
        continue;
      }
      await close(0);
      // The port that was picked for the first address is taken at another.
      if (code === "EADDRINUSE" && address.port === 0 && port !== 0) return listen(address, accept);
      throw error;
    }
  }
  if (servers.length === 0) throw lack;
  return { address: { ...address, port }, close };
}
