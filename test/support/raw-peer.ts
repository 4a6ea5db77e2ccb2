import { connect } from "node:net";
import { setImmediate as turn } from "node:timers/promises";
import hpack from "hpack.js";
import { expect } from "vitest";
import * as h2 from "../../bench/raw-http2.js";
import { createSplitter } from "../../src/cloud/grpc/shortcut/frames.js";

/** An HTTP/2 client that sends any bytes, and notes what they lead to. */
export function connectPeer(path) {
  const socket = connect(path).on("error", () => {});
  const headers = hpack.decompressor.create({ table: { size: 4096, maxSize: 2 ** 32 } });
  let [frames, probe, answeredProbe] = [0, 0, 0];
  let wake = () => {};
  const seen = {
    streams: new Map<number, any>(),
    pings: [] as string[],
    settingsAcks: 0,
    isEnded: false,
    lastStream: undefined as number | undefined,
    /** What the server may still send on the connection. */
    window: 65_535,
  };

  function note(frame) {
    const { type, flags, stream, payload } = h2.partsOf(frame);
    if (type === h2.PING && payload.toString("latin1", 0, 4) === "sync")
      return (answeredProbe = Math.max(answeredProbe, payload.readUInt32BE(4)));
    // Each side gives window back at its own pace, and a reset without an error only follows an early reply.
    if (type === h2.WINDOW_UPDATE || (type === h2.RST_STREAM && payload.readUInt32BE() === 0)) return;
    frames++;
    if (type === h2.PING) seen.pings.push(payload.toString("hex"));
    if (type === h2.SETTINGS) seen.settingsAcks += flags & h2.ACK;
    if (type === h2.GOAWAY) Object.assign(seen, { isEnded: true, lastStream: payload.readUInt32BE() });
    if (stream === 0) return;
    const outcome = seen.streams.get(stream) ?? seen.streams.set(stream, { body: "" }).get(stream);
    if (type === h2.RST_STREAM) return (outcome.reset = payload.readUInt32BE());
    outcome.isWhole = Boolean(flags & h2.END_STREAM);
    if (type === h2.DATA) {
      seen.window -= payload.length;
      return (outcome.body += payload.toString("latin1"));
    }
    // A long message comes with CONTINUATION frames.
    for (let at = 0; at < frame.length; at += 9 + frame.readUIntBE(at, 3))
      headers.write(frame.subarray(at + 9, at + 9 + frame.readUIntBE(at, 3)));
    headers.execute();
    for (let field; (field = headers.read());)
      if (/^(:|grpc-)status$/.test(field.name)) outcome[field.name] = field.value;
  }
  const split = createSplitter(note);
  socket.on("data", (chunk) => (split(chunk), wake()));
  socket.on("close", () => ((seen.isEnded = true), wake()));

  async function pingBack() {
    // The second has the shortcut let go of the first.
    const probes = [++probe, 0].map((n) => Buffer.concat([Buffer.from("sync"), h2.pack([4, n])]));
    socket.write(Buffer.concat(probes.map((payload) => h2.frame(h2.PING, 0, 0, payload))));
    while (answeredProbe < probe && !seen.isEnded) await new Promise<void>((resolve) => (wake = resolve));
  }

  return {
    socket,
    seen,
    /** Resolves once the server has nothing more to say. */
    async send(sent: Buffer[], pieceBytes = Infinity) {
      for (const { type, stream, payload } of sent.map(h2.partsOf))
        if (type === h2.WINDOW_UPDATE && stream === 0 && payload.length === 4)
          seen.window += payload.readUInt32BE() & 0x7f_ff_ff_ff;
      const bytes = Buffer.concat(sent);
      const step = Math.max(pieceBytes, bytes.length >> 5);
      for (let at = 0; at < bytes.length; at += step) {
        socket.write(bytes.subarray(at, at + step));
        await turn();
      }
      for (let quiet = 0; quiet < 3 && !seen.isEnded;) {
        const before = frames;
        await pingBack();
        quiet = frames === before ? quiet + 1 : 0;
      }
      expect(seen.window, "the window that is left").toBeGreaterThanOrEqual(0);
    },
  };
}
