// HTTP/2's frames, as in RFC 9113.
export const type = {
  data: 0,
  headers: 1,
  reset: 3,
  settings: 4,
  ping: 6,
  goAway: 7,
  windowUpdate: 8,
  continuation: 9,
};
export const flag = { endStream: 1, ack: 1, endHeaders: 4 };
export const size = { preface: 24, head: 9, payload: 16_384, window: 65_535, largestWindow: 2 ** 31 - 1 };

export const typeOf = (frame: Buffer): number => frame.readUInt8(3);
export const flagsOf = (frame: Buffer): number => frame.readUInt8(4);
export const streamOf = (frame: Buffer): number => frame.readUInt32BE(5) & 0x7f_ff_ff_ff;
export const lengthOf = (frame: Buffer): number => frame.length - size.head;
export const payloadOf = (frame: Buffer): Buffer => frame.subarray(size.head);
/** A WINDOW_UPDATE's increment, or a GOAWAY's last stream. */
export const numberIn = (frame: Buffer): number => frame.readUInt32BE(size.head) & 0x7f_ff_ff_ff;

export function frameOf(kind: number, flags: number, stream: number, payload: Buffer): Buffer {
  const frame = Buffer.allocUnsafe(size.head + payload.length);
  frame.writeUInt32BE((payload.length << 8) | kind);
  frame[4] = flags;
  frame.writeUInt32BE(stream, 5);
  frame.set(payload, size.head);
  return frame;
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * values.length);
  values.forEach((value, index) => bytes.writeUInt32BE(value, 4 * index));
  return bytes;
}

export const windowUpdate = (increment: number): Buffer => frameOf(type.windowUpdate, 0, 0, words(increment));

export const goAway = (lastStream: number, errorCode: number): Buffer =>
  frameOf(type.goAway, 0, 0, words(lastStream, errorCode));

/** What the peer did is a reason to hang up. */
export class Breach extends Error {
  static readonly codes = { protocol: 1, flowControl: 3, frameSize: 6, flood: 11 };
  readonly code: number;

  constructor(kind: keyof typeof Breach.codes) {
    super(`an HTTP/2 error: ${kind}`);
    this.code = Breach.codes[kind];
  }
}

/**
 * Cuts bytes into frames. A header block is given as one, since nothing may come between its frames.
 * The limits bound what it keeps between chunks.
 */
export function createSplitter(
  use: (frame: Buffer) => void,
  limits = { payloadBytes: Infinity, continuations: Infinity },
): (chunk: Buffer) => void {
  let rest: Buffer = Buffer.alloc(0);
  const block: Buffer[] = [];

  function add(frame: Buffer): void {
    const goesOn =
      typeOf(frame) === (block.length > 0 ? type.continuation : type.headers) &&
      !(flagsOf(frame) & flag.endHeaders);
    if (!goesOn) return use(block.length > 0 ? Buffer.concat([...block.splice(0), frame]) : frame);
    if (block.push(frame) > limits.continuations) throw new Breach("flood");
  }

  return (chunk) => {
    const all = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    let start = 0;
    while (start + size.head <= all.length) {
      const length = all.readUIntBE(start, 3);
      if (length > limits.payloadBytes) throw new Breach("frameSize");
      const end = start + size.head + length;
      if (end > all.length) break;
      add(all.subarray(start, end));
      start = end;
    }
    rest = all.subarray(start);
  };
}
