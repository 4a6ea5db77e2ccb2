import { onTestFinished } from "vitest";
import { startGrpcServer } from "../../src/cloud/grpc/server.js";
import { scratch } from "./cli.js";

/** The provider's gRPC server on a Unix socket. Each method repeats a request's third byte as often as its first two, times four, say. */
export async function startEchoServer({ shortcut = true } = {}) {
  const counts = { calls: 0, shortcut: 0 };
  const echo = ({ request }) => Buffer.alloc(4 * request.readUInt16BE(), request[2]);
  const socket = scratch()("grpc.sock");
  const server = await startGrpcServer({
    address: { socket },
    shortcut,
    handlers: new Proxy({} as any, { get: () => echo }),
    simulation: () => ({ calls: {} }) as any,
    onCall: () => counts.calls++,
    onShortcut: () => counts.shortcut++,
  });
  let stopping;
  const stop = () => (stopping ??= server.stop());
  onTestFinished(stop);
  return { socket, counts, stop };
}

export const echoRequest = (replyBytes, padding = 0) =>
  Buffer.concat([Buffer.from([replyBytes >> 10, replyBytes >> 2, replyBytes]), Buffer.alloc(padding)]);
