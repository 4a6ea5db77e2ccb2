import { listGroups } from "../cloud/grpc/client.js";
import { withProvider } from "../cloud/grpc/connect.js";
import type { ClientFlags } from "../cloud/grpc/connect.js";
import type { OutputFlags } from "./flags.js";
import { printResult, table } from "./output.js";

export async function groups(flags: ClientFlags & OutputFlags): Promise<void> {
  const summaries = await withProvider(flags, listGroups);
  const columns = ["min", "max", "target", "running", "creating", "failed", "deleting"] as const;
  const rows = summaries.map((group) => [group.id, ...columns.map((column) => group[column])]);
  printResult(flags, summaries, () =>
    table(["GROUP", ...columns.map((column) => column.toUpperCase())], rows),
  );
}
