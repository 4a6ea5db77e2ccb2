import type { Socket } from "node:net";
import { Duplex } from "node:stream";

/**
 * The same bytes, as a plain stream. Given a TLS socket itself, node:http2 in Node 20 can abort the process when the
 * client leaves during a write.
 */
export function relay(socket: Socket): Duplex {
  const end = (done: (error: null) => void): void => {
    socket.destroySoon();
    done(null);
  };
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _encoding, done) => socket.write(chunk, () => done()),
    final: end,
    destroy: (_error, done) => end(done),
  });
  socket.on("data", (chunk: Buffer) => stream.push(chunk) || socket.pause());
  socket.on("error", () => {}).on("close", () => stream.destroy());
  return stream;
}
