// Answers the calls that the autoscaler makes for each node straight from the socket, and hands every other frame to
// grpc-js. Most of such a call's time would go to node:http2's streams.
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { Breach, createSplitter, size } from "./frames.js";
import { Router } from "./router.js";
import type { Answer } from "./router.js";

// grpc-go follows a reply with a ping, to size its windows, unless its last ping is still unanswered.
const holdMs = 100;
// node:http2 hangs up at the same points.
const clientLimits = { payloadBytes: size.payload, continuations: 8 };

/** Takes a client's socket and answers by path, and gives the connection for grpc-js. */
export function shortcut(socket: Socket, answers: ReadonlyMap<string, Answer>): Duplex {
  const router = new Router(answers);
  const fromClient = createSplitter((frame) => router.fromClient(frame), clientLimits);
  const fromServer = createSplitter((frame) => router.fromServer(frame));
  let prefaceLeft = size.preface;
  let isServerFull = false;
  let timer: NodeJS.Timeout | undefined;

  const server = new Duplex({
    read() {
      isServerFull = false;
      pace();
    },
    // grpc-js writes no more until the socket has taken this.
    writev(chunks, done) {
      fromServer(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer)));
      writeToClient(() => {
        done();
        flush();
      });
    },
    final(done) {
      socket.destroySoon();
      done();
    },
    destroy(_error, done) {
      clearTimeout(timer);
      socket.destroySoon();
      done(null);
    },
  });

  /** The client is not read while it, or grpc-js, is behind. So no buffer holds much more than one chunk's results. */
  function pace(): void {
    if (isServerFull || socket.writableNeedDrain) socket.pause();
    else socket.resume();
  }

  function writeToClient(done?: () => void): void {
    const frames = router.toClient.splice(0);
    if (frames.length > 0 && socket.writable) socket.write(Buffer.concat(frames), done);
    else if (done) process.nextTick(done);
  }

  function flush(): void {
    if (server.destroyed) return;
    router.settle();
    writeToClient();
    if (router.toServer.length > 0) isServerFull = !server.push(Buffer.concat(router.toServer.splice(0)));
    pace();
  }

  function release(): void {
    timer = undefined;
    router.release();
    flush();
  }

  socket.on("data", (chunk: Buffer) => {
    if (server.destroyed) return;
    const preface = Math.min(prefaceLeft, chunk.length);
    if (preface > 0) router.toServer.push(chunk.subarray(0, preface));
    prefaceLeft -= preface;
    try {
      fromClient(preface > 0 ? chunk.subarray(preface) : chunk);
    } catch (error) {
      if (!(error instanceof Breach)) throw error;
      router.hangUp(error);
      writeToClient();
      return void socket.destroy();
    }
    flush();
    if (router.isHolding) timer ??= setTimeout(release, holdMs).unref();
  });
  socket.on("drain", pace);
  socket.on("error", () => {}).on("close", () => server.destroy());
  return server;
}
