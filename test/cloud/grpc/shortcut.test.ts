import { once } from "node:events";
import { connect as connectHttp2, constants, createServer } from "node:http2";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../../src/cloud/grpc/listen.js";
import { shortcut } from "../../../src/cloud/grpc/shortcut/shortcut.js";

const hot = "/some.v1.Service/HotCall";

function framed(text, compressed = 0) {
  const bytes = Buffer.from(`.....${text}`);
  bytes[0] = compressed;
  bytes.writeUInt32BE(text.length, 1);
  return bytes;
}

/** A request is a length and padding. Either side replies with its own letter, that many times. */
const replyTo = (request, letter) => letter.repeat(Number.parseInt(request.toString()));

/** node:http2 stands on both sides, as it hangs up on any breach of HTTP/2, its flow control included. */
async function start({ settings = {}, pieceBytes = Infinity, windowBytes = 2 ** 17 }: any = {}) {
  const behind = createServer().on("stream", (stream) => {
    buffer(stream.on("error", () => {})).then(
      (request) => {
        if (stream.destroyed || stream.closed) return;
        stream.respond({}, { waitForTrailers: true });
        stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
        stream.end(framed(replyTo(request.subarray(5), "b")));
      },
      () => {},
    );
  });
  const answer = (request, mostBytes) => {
    const reply = Buffer.from(replyTo(request, "s"));
    return request.includes("decline") || reply.length > mostBytes ? undefined : reply;
  };
  const listener = await listen({ host: "127.0.0.1", port: 0 }, (socket) => {
    const emit = socket.emit.bind(socket);
    socket.emit = (event, ...args) => {
      if (event !== "data") return emit(event, ...args);
      for (let at = 0; at < args[0].length; at += pieceBytes)
        emit(event, args[0].subarray(at, at + pieceBytes));
      return true;
    };
    behind.emit("connection", shortcut(socket, new Map([[hot, answer]])));
  });
  const { port }: any = listener.address;
  const session = connectHttp2(`http://127.0.0.1:${port}`, { settings }).on("error", () => {});
  const stop = () => {
    session.destroy();
    return listener.close(0);
  };
  await once(session, "localSettings");
  session.setLocalWindowSize(windowBytes);

  // The first call tells the server behind that the client's header table is gone.
  const open = (path = hot, headers = {}) =>
    session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc", ...headers });
  async function finish(stream) {
    const [[trailers], reply] = await Promise.all([once(stream, "trailers"), buffer(stream)]);
    expect([trailers["grpc-status"], reply.readUInt32BE(1)]).toEqual(["0", reply.length - 5]);
    return reply.subarray(5).toString();
  }
  const call = (request, path?, headers?) =>
    finish(open(path, headers).end(typeof request === "string" ? framed(request) : request));
  await call("0");
  return { session, open, finish, call, stop, port };
}

async function startForTest(options?) {
  const started = await start(options);
  onTestFinished(started.stop);
  return started;
}

test("a plain call is answered beneath the server, and any other by it", async () => {
  const { call } = await startForTest();
  expect({
    plain: await call("2"),
    withTimeout: await call("2", hot, {
      "grpc-timeout": "4999987u",
      ":authority": "[::1]:8086",
      te: "trailers",
    }),
    asHtml: await call("2", hot, { "content-type": "text/html" }),
    asPut: await call("2", hot, { ":method": "PUT" }),
    withMetadata: await call("2", hot, { "x-note": "hello", authorization: "secret" }),
    otherPath: await call("2", `${hot}s`),
    declined: await call("2 decline"),
    compressed: await call(framed("2", 1)),
    twoMessages: await call(Buffer.concat([framed("2"), framed("2")])),
    largeRequest: await call("2".padEnd(20_000)),
    largeHeaders: await call("2", hot, { "x-note": "~".repeat(30_000) }),
    largeReply: (await call("20000")).slice(0, 2),
    plainAgain: await call("2"),
  }).toEqual({
    plain: "ss",
    withTimeout: "ss",
    withMetadata: "bb",
    asHtml: "bb",
    asPut: "bb",
    otherPath: "bb",
    declined: "bb",
    compressed: "bb",
    twoMessages: "bb",
    largeRequest: "bb",
    largeHeaders: "bb",
    largeReply: "bb",
    plainAgain: "ss",
  });
});

test("it goes on answering after both windows have been used many times over", async () => {
  const { call } = await startForTest({ windowBytes: 65_535 });
  let letters = "";
  for (let n = 0; n < 400; n++) letters += (await call("2000".padEnd(2000)))[0];
  // It has no window of its own until the client has given some back.
  expect(letters).toMatch(/^b{10,20}s+$/);
  expect(await call("300000".padEnd(300_000), "/other")).toHaveLength(300_000);
});

test("it goes on answering a client whose window is large, and so seldom given back", async () => {
  const { call } = await startForTest({ windowBytes: 2 ** 20 });
  let letters = "";
  for (let n = 0; n < 200; n++) letters += (await call("10000"))[0];
  expect(letters).toBe("s".repeat(200));
});

test.each([{ headerTableSize: 0 }, { initialWindowSize: 3 }])(
  "a client with the settings %j is left to the server",
  async (settings) => {
    const { call } = await startForTest({ settings });
    expect(await call("9")).toBe("bbbbbbbbb");
  },
);

test("a call that is cancelled as it is answered leaves the connection whole, and pings come back", async () => {
  const { session, open, call } = await startForTest();
  const stream = open().on("error", () => {});
  stream.end(framed("2"), () => stream.close(constants.NGHTTP2_CANCEL));
  await once(stream.resume(), "close");
  await promisify(session.ping.bind(session))();
  expect([await call("1"), await call("1", "/other")]).toEqual(["s", "b"]);
});

test("a client that speaks something else is hung up on", async () => {
  const { port, call } = await startForTest();
  const stranger = connect(port, "127.0.0.1");
  stranger.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
  await once(stranger.resume(), "close");
  expect(await call("1")).toBe("s");
});

test("any mix of calls, cut into any pieces, gets its own replies", async () => {
  const size = fc.oneof({ weight: 4, arbitrary: fc.nat(3000) }, { weight: 1, arbitrary: fc.nat(100_000) });
  const action = fc.record({
    path: fc.constantFrom(hot, hot, hot, "/other"),
    requestBytes: size,
    replyBytes: size,
    manner: fc.constantFrom("awaited", "awaited", "overlapping", "halting", "cancelled"),
  });
  const letters = new Set();
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 20, maxLength: 60 }),
    fc.constantFrom(97, 1000, Infinity),
    fc.constantFrom(65_535, 2 ** 20),
    async (actions, pieceBytes, initialWindowSize) => {
      const { open, finish, stop } = await start({ pieceBytes, settings: { initialWindowSize } });
      const checks: Promise<void>[] = [];
      for (const { path, requestBytes, replyBytes, manner } of actions) {
        const [stream, request] = [open(path), framed(`${replyBytes}`.padEnd(requestBytes))];
        if (manner === "cancelled") {
          stream
            .on("error", () => {})
            .resume()
            .end(request);
          await turn();
          stream.close(constants.NGHTTP2_CANCEL);
          continue;
        }
        if (manner === "halting") stream.write(request, () => setImmediate(() => stream.end()));
        else stream.end(request);
        const check = finish(stream).then((reply) => {
          expect(reply).toHaveLength(replyBytes);
          letters.add(reply[0]);
        });
        checks.push(check);
        if (manner === "awaited") await check;
      }
      await Promise.all(checks).finally(stop);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
  expect([...letters]).toEqual(expect.arrayContaining(["s", "b"]));
});
