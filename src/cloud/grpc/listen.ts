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
  // `localhost` may name an address of each family, and a machine may lack one of the two.
  let { port } = address;
  let failure: unknown;
  for (const { address: host } of await lookup(address.host, { all: true })) {
    await bind({ host, port }).then(
      (server) => ({ port } = server.address() as AddressInfo),
      (error: unknown) => (failure = error),
    );
  }
  if (servers.length === 0) throw failure;
  return { address: { ...address, port }, close };
}
