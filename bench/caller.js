import { existsSync } from "node:fs";
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { service } from "../dist/cloud/grpc/schema.js";
import { fullSizeNode, until } from "./rig.js";

function frame(method, request) {
  const message = service[method].requestSerialize(request);
  const bytes = Buffer.concat([Buffer.alloc(5), message]);
  bytes.writeUInt32BE(message.length, 1);
  return { path: service[method].path, bytes };
}

/** What the loop of autoscaler 1.36 asks about each busy node, encoded ahead so that the client costs as little as it can. */
export async function loopRequests({ rpc }) {
  const { instances } = await rpc.call("NodeGroupNodes", { id: "bench" });
  const defaults = {
    utilizationThreshold: 0.5,
    unneededTime: { seconds: 600 },
    unreadyTime: { seconds: 1200 },
    provisionTime: { seconds: 900 },
  };
  const options = frame("NodeGroupGetOptions", { id: "bench", defaults });
  return instances.flatMap(({ id }) => [
    frame("NodeGroupForNode", { node: { ...fullSizeNode.metadata, providerID: id } }),
    ...Array.from({ length: 4 }, () => options),
  ]);
}

/** Returns a function that makes the next call and resolves to its microseconds. */
export function createCaller(socket, requests) {
  const session = connectHttp2("http://localhost", { createConnection: () => connect(socket) }).on(
    "error",
    () => {},
  );
  const common = {
    ":method": "POST",
    "content-type": "application/grpc",
    te: "trailers",
    "grpc-timeout": "5S",
  };
  let next = 0;
  return () =>
    new Promise((resolve, reject) => {
      const { path, bytes } = requests[next++ % requests.length];
      const startedAt = performance.now();
      let status;
      const stream = session.request({ ...common, ":path": path });
      stream.on("trailers", (trailers) => (status = trailers["grpc-status"])).on("error", reject);
      stream.on("end", () =>
        status === "0"
          ? resolve((performance.now() - startedAt) * 1000)
          : reject(new Error(`${path} failed`)),
      );
      stream.resume().end(bytes);
    });
}

export async function startNullServer({ directory, processes }) {
  const socket = join(directory, "null.sock");
  processes.start("null-server", {
    file: process.execPath,
    args: [fileURLToPath(new URL("null-server.js", import.meta.url)), socket],
  });
  await until(() => existsSync(socket), 10);
  return socket;
}

/** The mean time per call of each caller in each round. They take short turns, so that noise meets all alike. */
export async function timeInTurns(callers, rounds = 60, callsPerTurn = 250) {
  const times = callers.map(() => []);
  for (let round = -20; round < rounds; round++) {
    for (const [index, call] of callers.entries()) {
      let total = 0;
      for (let n = 0; n < callsPerTurn; n++) total += await call();
      if (round >= 0) times[index].push(total / callsPerTurn);
    }
  }
  return times;
}
