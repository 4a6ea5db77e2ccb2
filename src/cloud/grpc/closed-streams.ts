import { Duplex } from "node:stream";
import type { Server } from "@grpc/grpc-js";

interface Internals {
  _streamHandler: (...args: unknown[]) => void;
}

/**
 * Behind a JavaScript stream, node:http2 announces a call only after the rest of the chunk, which may cancel it.
 * grpc-js 1.14 then throws, and ends the process, if it refuses that call. It has no public hook that comes earlier.
 */
export function ignoreClosedStreams(server: Server): void {
  const internals = server as unknown as Internals;
  const handle = internals._streamHandler.bind(server);
  internals._streamHandler = (...args) => {
    const stream = args.find((arg) => arg instanceof Duplex);
    if (stream?.closed || stream?.destroyed) stream.on("error", () => {});
    else handle(...args);
  };
}
