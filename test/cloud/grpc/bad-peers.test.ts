import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { flood, floodsOf } from "../../../bench/flooding.js";
import * as h2 from "../../../bench/raw-http2.js";
import { echoRequest, startEchoServer } from "../../support/echo-server.js";
import { connectPeer } from "../../support/raw-peer.js";

const [hot, cold, unknown] = ["NodeGroupForNode", "NodeGroupNodes", "Nothing"].map(h2.callHeaders);
const small = echoRequest(4);
const headersWith = (name, value) =>
  Buffer.concat(
    h2
      .callFields("NodeGroupForNode")
      .map((field) => h2.encodeField(field[0] === name ? [name, value] : field)),
  );

/** A peer whose first call the shortcut has answered. */
async function greet(server, window = 30_000) {
  const peer = connectPeer(server.socket);
  onTestFinished(() => void peer.socket.destroy());
  peer.socket.write(h2.preface);
  await peer.send([h2.frame(h2.SETTINGS, 0, 0), h2.widen(window)]);
  const before = server.counts.shortcut;
  await peer.send([h2.call(1, hot, small)]);
  expect([server.counts.shortcut - before, peer.seen.streams.get(1)["grpc-status"]]).toEqual([1, "0"]);
  return peer;
}

test.each(Object.keys(floodsOf(small, small)))(
  "a flood of %s is stopped, and others are served",
  async (name) => {
    const server = await startEchoServer();
    const floodsOn = flood(server.socket, floodsOf(small, echoRequest(100_000))[name], 8e6);
    await greet(server);
    const { end, close } = await floodsOn;
    await greet(server).finally(close);
    // Each of these only adds to a number.
    expect(end === "taken").toBe(name === "window updates of 1");
  },
);

test.each([
  ["a frame of 500 kB", h2.call(3, hot, echoRequest(4, 500_000))],
  ["an even stream", h2.call(4, hot, small)],
  ["a stream that was used", h2.call(1, hot, small)],
  ["a window update of 0", h2.widen(0)],
  ["a window above the largest", h2.frame(h2.WINDOW_UPDATE, 0, 0, h2.pack([4, 2 ** 31 - 1]))],
])("%s ends the connection, at the last stream that was answered or later", async (_, bytes) => {
  const server = await startEchoServer();
  const { send, seen } = await greet(server);
  await send([bytes]);
  expect([seen.isEnded, server.counts.calls]).toEqual([true, 1]);
  expect(seen.lastStream).toBeGreaterThanOrEqual(1);
});

test.each([
  [":method", "GET"],
  ["content-type", "text/html"],
  ["te", "gzip"],
  ["grpc-timeout", "soon"],
])("a call with %s: %s is left to grpc-js", async (name, value) => {
  const server = await startEchoServer();
  const { send, seen } = await greet(server);
  await send([h2.call(3, headersWith(name, value), small)]);
  expect([server.counts.shortcut, seen.isEnded || seen.streams.has(3)]).toEqual([1, true]);
});

test("a call that grpc-js would refuse, and that is cancelled at once, harms nothing", async () => {
  const { send, seen } = await greet(await startEchoServer());
  const cancel = (stream) => h2.frame(h2.RST_STREAM, 0, stream, h2.pack([4, 8]));
  await send([
    h2.call(3, unknown, small),
    cancel(3),
    h2.call(5, headersWith("content-type", "a"), small),
    cancel(5),
  ]);
  await send([h2.call(7, cold, small)]);
  expect(seen.streams.get(7)["grpc-status"]).toBe("0");
});

test("a large reply gets all of the window, and nothing waits behind it", async () => {
  const server = await startEchoServer();
  const { send, seen } = await greet(server);
  await send([h2.setting(4, 2 ** 20), h2.call(3, cold, echoRequest(200_000))]);
  expect(seen.window).toBe(0);
  await send([h2.frame(h2.PING, 0, 0, Buffer.alloc(8)), h2.call(5, unknown, small), h2.call(7, hot, small)]);
  expect([seen.pings.length, seen.streams.get(5)["grpc-status"], seen.streams.get(7).body]).toEqual([
    1,
    "12",
    "",
  ]);
  await send([h2.widen(200_000)]);
  expect([3, 7].map((id) => seen.streams.get(id).body.length)).toEqual([200_005, 9]);
});

test("a reply that the shortcut has no room for is counted once", async () => {
  const server = await startEchoServer();
  const { send } = await greet(server, 20);
  await send([h2.call(3, hot, echoRequest(8))]);
  expect(server.counts).toEqual({ calls: 2, shortcut: 1 });
});

test("a call that stalls after its headers still meets its deadline", async () => {
  const { socket, seen } = await greet(await startEchoServer());
  socket.write(h2.frame(h2.HEADERS, h2.END_HEADERS, 3, headersWith("grpc-timeout", "100m")));
  await expect.poll(() => seen.streams.get(3)?.["grpc-status"]).toBe("4");
});

test("a server that stops names the last stream that the shortcut answered", async () => {
  const server = await startEchoServer();
  const { send, socket, seen } = await greet(server);
  await send([h2.call(3, cold, small)]);
  await send([h2.call(5, hot, small), h2.call(7, hot, small)]);
  await Promise.all([server.stop(), once(socket, "close")]);
  expect([server.counts.shortcut, seen.lastStream]).toEqual([3, 7]);
});
