// Answers the calls that the autoscaler makes for each node straight from the socket, and hands every other frame to
// grpc-js. Most of such a call's time would go to node:http2's streams. See RFC 9113 for frames, RFC 7541 for headers.
import type { Socket } from "node:net";
import { Duplex } from "node:stream";

/** Gives the encoded reply, or nothing to leave the call to grpc-js. It must not change anything. */
export type Answer = (request: Buffer) => Buffer | undefined;

const type = { data: 0, headers: 1, settings: 4, ping: 6, windowUpdate: 8, continuation: 9 };
const flag = { endStream: 1, ack: 1, endHeaders: 4 };
const setting = { headerTableSize: 1, initialWindowSize: 4 };
const bytes = { preface: 24, head: 9, prefix: 5, window: 65_535, frame: 16_384, mostHeaders: 1 << 20 };
// grpc-go follows a reply with a ping, to size its windows, unless its last ping is still unanswered.
const pingDelayMs = 100;

const typeOf = (frame: Buffer): number => frame.readUInt8(3);
const flagsOf = (frame: Buffer): number => frame.readUInt8(4);
const streamOf = (frame: Buffer): number => frame.readUInt32BE(5) & 0x7f_ff_ff_ff;

function frameOf(kind: number, flags: number, stream: number, payload: Buffer): Buffer {
  const frame = Buffer.allocUnsafe(bytes.head + payload.length);
  frame.writeUInt32BE((payload.length << 8) | kind);
  frame[4] = flags;
  frame.writeUInt32BE(stream, 5);
  frame.set(payload, bytes.head);
  return frame;
}

function windowUpdate(increment: number): Buffer {
  const payload = Buffer.allocUnsafe(4);
  payload.writeUInt32BE(increment);
  return frameOf(type.windowUpdate, 0, 0, payload);
}

/** Cuts bytes into frames, and returns how many are left over. A header block stays whole, as nothing may come between its frames. */
function splitter(use: (frame: Buffer) => void): (chunk: Buffer) => number {
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const all = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    let start = 0;
    for (let end = 0; end + bytes.head <= all.length;) {
      const kind = all[end + 3];
      const goesOn =
        (kind === type.headers || kind === type.continuation) && !(all.readUInt8(end + 4) & flag.endHeaders);
      end += bytes.head + all.readUIntBE(end, 3);
      if (end > all.length || goesOn) continue;
      use(all.subarray(start, end));
      start = end;
    }
    rest = all.subarray(start);
    return rest.length;
  };
}

/** The Huffman code is canonical, so the characters of each length, from 5 bits on, give it. Paths need no longer ones. */
function huffman(text: string): Buffer {
  const lengths = ["012aceiost", " %-./3456789=A_bdfghlmnpru", ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz", "&*,;XZ"];
  const codes = new Map<string, string>();
  let code = 0;
  for (const [index, characters] of lengths.entries()) {
    for (const character of characters) codes.set(character, (code++).toString(2).padStart(5 + index, "0"));
    code *= 2;
  }
  const octets = text.replace(/./g, (character) => codes.get(character) ?? "").match(/.{1,8}/g) ?? [];
  return Buffer.from(octets.map((bits) => Number.parseInt(bits.padEnd(8, "1"), 2)));
}

/**
 * The `:path` of a HEADERS frame, as it is encoded. There is none if the frame writes to the table that the client
 * shares with grpc-js, which must then see it, or if it holds anything else out of the ordinary.
 */
function pathIn(frame: Buffer): string | undefined {
  let at = bytes.head;
  let path: string | undefined;
  const skipString = (): void => {
    const length = (frame[at] ?? 127) & 127;
    at += length < 127 ? 1 + length : Infinity;
  };
  while (at < frame.length) {
    const first = frame.readUInt8(at++);
    if (first >= 0x80) continue;
    if (first >= 0x20) return undefined;
    const name = first & 15;
    if (name === 0) skipString();
    else if (name === 15 && (frame[at++] ?? 128) >= 128) return undefined;
    const start = at;
    skipString();
    if (name === 4 || name === 5) path = frame.toString("latin1", start, at);
  }
  return at === frame.length ? path : undefined;
}

// `:status: 200` and two literals, none of which touches the client's table.
const replyHeaders = Buffer.from("\x88\x0f\x10\x10application/grpc", "latin1");
const replyTrailers = Buffer.from("\x00\x0bgrpc-status\x010", "latin1");

function replyFrames(stream: number, reply: Buffer): Buffer[] {
  const message = Buffer.allocUnsafe(bytes.prefix + reply.length);
  message.writeUIntBE(reply.length, 0, bytes.prefix);
  message.set(reply, bytes.prefix);
  return [
    frameOf(type.headers, flag.endHeaders, stream, replyHeaders),
    frameOf(type.data, 0, stream, message),
    frameOf(type.headers, flag.endHeaders | flag.endStream, stream, replyTrailers),
  ];
}

/** Our replies assume that the client has lowered neither its header table nor its streams' windows. */
function lowersDefaults(frame: Buffer): boolean {
  for (let at = bytes.head; at + 6 <= frame.length; at += 6) {
    const [id, value] = [frame.readUInt16BE(at), frame.readUInt32BE(at + 2)];
    if (
      id === setting.headerTableSize ? value < 4096 : id === setting.initialWindowSize && value < bytes.frame
    )
      return true;
  }
  return false;
}

function connect(socket: Socket, answers: Map<string, Answer>): Duplex {
  // What the client still lets us send, and how much of that we used without grpc-js knowing.
  let [sendWindow, sentUnseen] = [bytes.window, 0];
  // Request bytes that grpc-js never saw, and so will not give back to the client's window.
  let readUnseen = 0;
  let [lastPassed, lastAnswered] = [0, 0];
  let prefaceLeft = bytes.preface;
  let [awaitsAck, mayAnswer, isEnding] = [true, true, false];
  let held: { stream: number; answer: Answer; frames: Buffer[]; request?: Buffer } | undefined;
  const outbox: Buffer[] = [];

  function write(frames: Buffer[]): void {
    if (socket.writable && !socket.write(Buffer.concat(frames))) socket.pause();
  }

  function flush(): void {
    const due = outbox.findIndex((frame) => {
      const size = typeOf(frame) === type.data ? frame.length - bytes.head : 0;
      if (size > sendWindow) return true;
      sendWindow -= size;
      return false;
    });
    if (due !== 0 && outbox.length > 0) write(outbox.splice(0, due < 0 ? outbox.length : due));
    if (isEnding && outbox.length === 0) socket.destroySoon();
  }

  const fromServer = splitter((frame) => outbox.push(frame));
  const server = new Duplex({
    read() {},
    writev(chunks, done) {
      for (const { chunk } of chunks) fromServer(chunk as Buffer);
      flush();
      done();
    },
    final: (done) => end(done),
    destroy: (_error, done) => end(() => done(null)),
  });
  function end(done: () => void): void {
    isEnding = true;
    flush();
    done();
  }

  function pass(frame: Buffer): void {
    if (typeOf(frame) === type.headers) lastPassed = Math.max(lastPassed, streamOf(frame));
    server.push(frame);
  }

  /** Takes a DATA frame of the held call, unless that turns out to be one for grpc-js. */
  function take(call: NonNullable<typeof held>, frame: Buffer): boolean {
    const size = frame.length - bytes.head;
    if (flagsOf(frame) > flag.endStream) return false;
    if (size > 0) {
      // One whole message, not compressed.
      const length = size - bytes.prefix;
      if (call.request || length < 0 || frame.readUIntBE(bytes.head, bytes.prefix) !== length) return false;
      call.request = frame.subarray(bytes.head + bytes.prefix);
    }
    if (flagsOf(frame) !== flag.endStream) return size > 0 && call.frames.push(frame) > 0;
    const hasRoom = sendWindow >= bytes.frame && outbox.length === 0 && !isEnding;
    const reply = hasRoom && call.request && call.answer(call.request);
    if (!reply || !call.request || bytes.prefix + reply.length > bytes.frame) return false;
    const frames = replyFrames(call.stream, reply);
    sendWindow -= bytes.prefix + reply.length;
    sentUnseen += bytes.prefix + reply.length;
    readUnseen += bytes.prefix + call.request.length;
    if (readUnseen >= bytes.frame) {
      frames.push(windowUpdate(readUnseen));
      readUnseen = 0;
    }
    write(frames);
    [held, lastAnswered] = [undefined, call.stream];
    return true;
  }

  function widen(increment: number): void {
    const ours = Math.min(sentUnseen, increment);
    sentUnseen -= ours;
    sendWindow += increment;
    flush();
    if (increment > ours) pass(windowUpdate(increment - ours));
  }

  const fromClient = splitter((frame) => {
    const [kind, flags, stream] = [typeOf(frame), flagsOf(frame), streamOf(frame)];
    if (kind === type.data && stream === held?.stream && take(held, frame)) return;
    if (kind === type.windowUpdate && stream === 0 && frame.length === bytes.head + 4)
      return widen(frame.readUInt32BE(bytes.head) & 0x7f_ff_ff_ff);
    if (kind === type.ping) return void setTimeout(pass, pingDelayMs, frame).unref();
    // Streams must reach grpc-js in the order of their numbers, so only the latest call can be held.
    held?.frames.forEach(pass);
    held = undefined;
    // To grpc-js, a frame of a stream that it has not seen begin is a reason to hang up.
    if (stream > lastPassed && stream <= lastAnswered) return;
    if (kind === type.settings && flags === flag.ack && awaitsAck) return void (awaitsAck = false);
    if (kind === type.settings && lowersDefaults(frame)) mayAnswer = false;
    const isNewCall = kind === type.headers && flags === flag.endHeaders && stream > lastPassed;
    const answer = isNewCall && mayAnswer && answers.get(pathIn(frame) ?? "");
    if (answer) held = { stream, answer, frames: [frame] };
    else pass(frame);
  });

  // Without a table, each of the client's header blocks stands alone, and grpc-js can do without it.
  write([frameOf(type.settings, 0, 0, Buffer.from([0, setting.headerTableSize, 0, 0, 0, 0]))]);
  socket.on("data", (chunk: Buffer) => {
    const preface = Math.min(prefaceLeft, chunk.length);
    if (preface > 0) server.push(chunk.subarray(0, preface));
    prefaceLeft -= preface;
    if (fromClient(preface > 0 ? chunk.subarray(preface) : chunk) > bytes.mostHeaders) socket.destroy();
  });
  socket.on("drain", () => socket.resume());
  socket.on("error", () => {}).on("close", () => server.destroy());
  return server;
}

/** Takes answers by path. Returns a function that takes a client's socket, and gives the connection for grpc-js. */
export function createShortcut(answers: Record<string, Answer>): (socket: Socket) => Duplex {
  const byEncodedPath = new Map<string, Answer>();
  for (const [path, answer] of Object.entries(answers)) {
    const packed = huffman(path);
    byEncodedPath.set(String.fromCharCode(path.length) + path, answer);
    byEncodedPath.set(String.fromCharCode(0x80 | packed.length) + packed.toString("latin1"), answer);
  }
  return (socket) => connect(socket, byEncodedPath);
}
