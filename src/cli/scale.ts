import { scaleGroup } from "../grpc/client.js";
import { withProvider } from "../grpc/connect.js";
import type { ClientFlags } from "../grpc/connect.js";
import { print } from "./output.js";

export async function scale(group: string, size: number, flags: ClientFlags): Promise<void> {
  const before = await withProvider(flags, (client) => scaleGroup(client, group, size));
  print(`${group}: target ${before} -> ${size}`);
}
