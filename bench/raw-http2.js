// HTTP/2 by hand, for what no library would send. The tests use it too.
import hpack from "hpack.js";
import { serviceName } from "../dist/cloud/grpc/schema.js";

export const [DATA, HEADERS, , RST_STREAM, SETTINGS, , PING, GOAWAY, WINDOW_UPDATE, CONTINUATION] =
  Array(10).keys();
export const [END_STREAM, ACK, END_HEADERS, PADDED, HAS_PRIORITY] = [1, 1, 4, 8, 32];
export const preface = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");

/** Big-endian numbers, each given as its bytes and its value. */
export function pack(...numbers) {
  return Buffer.concat(
    numbers.map(([bytes, value]) => {
      const packed = Buffer.alloc(bytes);
      packed.writeUIntBE(value, 0, bytes);
      return packed;
    }),
  );
}

export const frame = (type, flags, stream, payload = Buffer.alloc(0)) =>
  Buffer.concat([pack([3, payload.length], [1, type], [1, flags], [4, stream]), payload]);

export const partsOf = (bytes) => ({
  type: bytes[3],
  flags: bytes[4],
  stream: bytes.readUInt32BE(5) & 0x7f_ff_ff_ff,
  payload: bytes.subarray(9),
});

export const setting = (id, value) => frame(SETTINGS, 0, 0, pack([2, id], [4, value]));
export const widen = (increment, stream = 0) => frame(WINDOW_UPDATE, 0, stream, pack([4, increment]));
export const message = (bytes) => Buffer.concat([pack([1, 0], [4, bytes.length]), bytes]);

export const callFields = (method) => [
  [":method", "POST"],
  [":scheme", "http"],
  [":path", `/${serviceName}/${method}`],
  [":authority", "localhost:8086"],
  ["content-type", "application/grpc"],
  ["user-agent", "grpc-go/1.81.1"],
  ["te", "trailers"],
  ["grpc-timeout", "59999987u"],
];

/** One header field. `kind` is the bits that begin a literal: "0000", "0001" for never indexed, or "01" to index it. */
export function encodeField([name, value], { kind = "0000", byIndex = true, huffman = true } = {}) {
  const encoder = hpack.encoder.create();
  const table = byIndex ? hpack["static-table"].table : [];
  const whole = 1 + table.findIndex((entry) => entry.name === name && entry.value === value);
  const index = whole || 1 + table.findIndex((entry) => entry.name === name);
  for (const bit of whole ? "1" : kind) encoder.encodeBit(Number(bit));
  encoder.encodeInt(index);
  for (const text of whole ? [] : index ? [value] : [name, value])
    encoder.encodeStr(Buffer.from(text, "latin1"), huffman);
  return Buffer.concat(encoder.render());
}

export const callHeaders = (method) => Buffer.concat(callFields(method).map((field) => encodeField(field)));

export const call = (stream, headers, request) =>
  Buffer.concat([
    frame(HEADERS, END_HEADERS, stream, headers),
    frame(DATA, END_STREAM, stream, message(request)),
  ]);
