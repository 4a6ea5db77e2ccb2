// A gRPC request and reply as frames.
import { flag, frameOf, type } from "./frames.js";

/** A flag for compression, and a length. */
export const prefixBytes = 5;

/** The request, if `data` is exactly one message and that is not compressed. */
export function requestIn(data: Buffer): Buffer | undefined {
  const length = data.length - prefixBytes;
  return length >= 0 && data.readUIntBE(0, prefixBytes) === length ? data.subarray(prefixBytes) : undefined;
}

// `:status: 200` and two literals, none of which touches the client's table.
const headers = Buffer.from("\x88\x0f\x10\x10application/grpc", "latin1");
const trailers = Buffer.from("\x00\x0bgrpc-status\x010", "latin1");

export function replyFrames(stream: number, reply: Buffer): Buffer[] {
  const message = Buffer.allocUnsafe(prefixBytes + reply.length);
  message.writeUIntBE(reply.length, 0, prefixBytes);
  message.set(reply, prefixBytes);
  return [
    frameOf(type.headers, flag.endHeaders, stream, headers),
    frameOf(type.data, 0, stream, message),
    frameOf(type.headers, flag.endHeaders | flag.endStream, stream, trailers),
  ];
}
