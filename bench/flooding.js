// What a broken peer might send without end. The tests use it too.
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import * as h2 from "./raw-http2.js";

const repeated = (frame) => () => Buffer.alloc(frame.length * Math.ceil(65_536 / frame.length), frame);
const streams = (make) => {
  let stream = 1;
  return () => Buffer.concat(Array.from({ length: 400 }, () => make((stream += 2))));
};

/** Takes a request for a small reply, and one for a reply above 64 KiB. Each flood has an opening, and gives chunks. */
export function floodsOf(small, large) {
  const [hot, cold] = ["NodeGroupTargetSize", "NodeGroupNodes"].map(h2.callHeaders);
  const stuck = h2.call(1, cold, large);
  const cancel = (stream) => h2.frame(h2.RST_STREAM, 0, stream, h2.pack([4, 8]));
  return {
    "SETTINGS behind a reply that has no window": {
      opening: stuck,
      next: repeated(h2.frame(h2.SETTINGS, 0, 0)),
    },
    "pings behind such a reply": { opening: stuck, next: repeated(h2.frame(h2.PING, 0, 0, Buffer.alloc(8))) },
    "empty CONTINUATION frames": {
      opening: h2.frame(h2.HEADERS, 0, 1, hot),
      next: repeated(h2.frame(h2.CONTINUATION, 0, 1)),
    },
    "frames of 500 kB": { next: repeated(h2.frame(h2.DATA, 0, 1, Buffer.alloc(500_000))) },
    "window updates of 0": { next: repeated(h2.widen(0)) },
    "window updates of 1": { next: repeated(h2.widen(1)) },
    "calls whose replies it never reads": {
      opening: h2.widen(2 ** 30),
      next: streams((stream) => Buffer.concat([h2.call(stream, hot, small), h2.widen(16)])),
    },
    "calls that it cancels at once": {
      next: streams((stream) =>
        Buffer.concat([h2.frame(h2.HEADERS, h2.END_HEADERS, stream, hot), cancel(stream)]),
      ),
    },
    "calls that it never ends": {
      next: streams((stream) => h2.frame(h2.HEADERS, h2.END_HEADERS, stream, hot)),
    },
  };
}

/** Sends, and reads nothing, until the server has hung up, has taken nothing for a second, or has taken `mostBytes`. */
export async function flood(path, { opening = Buffer.alloc(0), next }, mostBytes) {
  const socket = connect(path).on("error", () => {});
  socket.write(Buffer.concat([h2.preface, h2.frame(h2.SETTINGS, 0, 0)]));
  await once(socket, "readable");
  socket.write(Buffer.concat([h2.frame(h2.SETTINGS, h2.ACK, 0), opening]));
  await sleep(100);
  let [bytes, end] = [0, "taken"];
  while (bytes < mostBytes && end === "taken") {
    const chunk = next();
    bytes += chunk.length;
    end = await new Promise((resolve) => {
      const timer = setTimeout(resolve, 1000, "pushed back");
      socket.write(chunk, (error) => {
        clearTimeout(timer);
        setImmediate(resolve, error ? "hung up" : "taken");
      });
    });
  }
  return { bytes, end, close: () => socket.destroy() };
}
