// Reads the one kind of header block that the shortcut answers. See RFC 7541 for the encoding.
import { decodeHuffman } from "./huffman.js";

type Field = [name: string, value: string];

/** The entries of the static table that a call uses. */
const staticFields: Record<number, Field | undefined> = {
  3: [":method", "POST"],
  6: [":scheme", "http"],
  7: [":scheme", "https"],
};
const staticNames: Record<number, string | undefined> = {
  1: ":authority",
  2: ":method",
  3: ":method",
  4: ":path",
  5: ":path",
  6: ":scheme",
  7: ":scheme",
  16: "accept-encoding",
  31: "content-type",
  58: "user-agent",
};

const plainText = /^[!-~]([ -~]*[!-~])?$/;
/** What gRPC clients send, with values that grpc-js is sure to accept. */
const allowed = new Map<string, RegExp>([
  [":method", /^POST$/],
  [":scheme", /^https?$/],
  [":path", plainText],
  [":authority", /^[\w.:%[\]-]+$/],
  ["content-type", /^application\/grpc(\+proto)?$/],
  ["te", /^trailers$/],
  ["user-agent", plainText],
  ["accept-encoding", plainText],
  ["grpc-accept-encoding", plainText],
  // From 100 ms to 11 days. grpc-js may take another for one that is over.
  ["grpc-timeout", /^[1-9](\d{0,5}S|\d{2,7}m|\d{5,7}u)$/],
]);
const required = [":method", ":scheme", ":authority", "content-type"];

/**
 * The `:path` of a well-formed gRPC call. There is none if the block holds anything else, or uses the table that
 * the client shares with grpc-js, which must then see it.
 */
export function pathOfCall(block: Buffer): string | undefined {
  let at = 0;

  function readString(): string | undefined {
    const first = block[at++] ?? 127;
    const [start, length] = [at, first & 127];
    at += length;
    if (length === 127 || at > block.length) return undefined;
    return first & 128 ? decodeHuffman(block, start, at) : block.toString("latin1", start, at);
  }

  function readField(): Field | undefined {
    const first = block.readUInt8(at++);
    if (first >= 0x80) return staticFields[first & 127];
    if (first >= 0x20) return undefined;
    const index = (first & 15) === 15 ? 15 + (block[at++] ?? 128) : first & 15;
    const name = index === 0 ? readString() : staticNames[index];
    const value = readString();
    return name === undefined || value === undefined ? undefined : [name, value];
  }

  const fields = new Map<string, string>();
  let isPastPseudo = false;
  while (at < block.length) {
    const [name = "", value = ""] = readField() ?? [];
    const isPseudo = name.startsWith(":");
    if (!allowed.get(name)?.test(value) || fields.has(name) || (isPseudo && isPastPseudo)) return undefined;
    fields.set(name, value);
    isPastPseudo = !isPseudo;
  }
  return required.every((name) => fields.has(name)) ? fields.get(":path") : undefined;
}
