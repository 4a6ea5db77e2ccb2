import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { service, serviceName } from "../dist/cloud/grpc/schema.js";
import { until } from "./rig.js";

const reads = [
  "Refresh",
  "NodeGroups",
  "GPULabel",
  "GetAvailableGPUTypes",
  "NodeGroupForNode",
  "NodeGroupTargetSize",
  "NodeGroupNodes",
  "NodeGroupTemplateNodeInfo",
  "NodeGroupGetOptions",
];

/** Starts the grpc-go server with the answers that the rig's provider gives now, and returns its socket. */
export async function startGoServer({ directory, processes, rpc }) {
  const [file, answers, socket] = ["go-server", "answers.json", "go.sock"].map((name) =>
    join(directory, name),
  );
  await execa({ cwd: fileURLToPath(new URL("go-server", import.meta.url)) })`go build -o ${file} .`;
  const ProviderIDs = (await rpc.call("NodeGroupNodes", { id: "bench" })).instances.map(({ id }) => id);
  const Replies = {};
  for (const method of reads) {
    const reply = await rpc.call(method, { id: "bench", node: { providerID: ProviderIDs[0] } });
    Replies[method] = service[method].responseSerialize(reply).toString("base64");
  }
  writeFileSync(answers, JSON.stringify({ Service: serviceName, Replies, ProviderIDs }));
  // For calls that come one at a time, a second thread only adds wake-ups.
  processes.start("go-server", { file, args: [answers, socket], env: { GOMAXPROCS: "1" } });
  await until(() => existsSync(socket));
  return socket;
}
