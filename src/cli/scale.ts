import { scaleGroup } from "../cloud/grpc/client.js";
import { withProvider } from "../cloud/grpc/connect.js";
import type { ClientFlags } from "../cloud/grpc/connect.js";
import { print } from "./output.js";

export async function scale(group: string, size: number, flags: ClientFlags): Promise<void> {
  const before = await withProvider(flags, (client) => scaleGroup(client, group, size));
  print(`${group}: target ${before} -> ${size}`);
}
