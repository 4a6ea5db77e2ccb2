import { BlockList, isIP } from "node:net";
import { InputError } from "../../base/errors.js";

export type Address = { socket: string } | { host: string; port: number };

/** `host:port`, `[v6]:port`, `:port` for every interface, or `unix:///path`. */
export function parseAddress(text: string, flag: string): Address {
  const socket = /^unix:(?:\/\/)?(.+)$/.exec(text)?.[1];
  // Longer paths are cut short by the kernel; 103 bytes fit on macOS as well as Linux.
  if (socket && Buffer.byteLength(socket) > 103)
    throw new InputError(`${flag}: a socket path holds at most 103 bytes; use a shorter one.`);
  if (socket) return { socket };
  const [, v6, host, port] = /^(?:\[([\da-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InputError(`${flag}: "${text}" is not an address; write host:port, such as 127.0.0.1:8086.`);
  }
  return { host: v6 ?? (host || "0.0.0.0"), port: Number(port) };
}

export function formatAddress(address: Address): string {
  if ("socket" in address) return `unix:${address.socket.startsWith("/") ? "//" : ""}${address.socket}`;
  return `${isIP(address.host) === 6 ? `[${address.host}]` : address.host}:${address.port}`;
}

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export function isLocal(address: Address): boolean {
  if ("socket" in address || address.host === "localhost") return true;
  const family = isIP(address.host);
  return family !== 0 && loopback.check(address.host, family === 6 ? "ipv6" : "ipv4");
}
