import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../src/cloud/grpc/listen.js";

// A name is its addresses, with commas between. No machine has one from 192.0.2.0/24.
vi.mock("node:dns/promises", () => ({
  lookup: async (name) => name.split(",").map((address) => ({ address })),
}));

async function greet(host, port = 0) {
  const listener = await listen({ host, port }, (socket) => socket.end("hello"));
  onTestFinished(() => listener.close(0));
  return (listener.address as any).port;
}

test("a name is served on each of its addresses that the machine has", async () => {
  const port = await greet("192.0.2.1,127.0.0.1,127.0.0.1,127.0.0.2");
  const replies = ["127.0.0.1", "127.0.0.2"].map((host) => text(connect(port, host)));
  expect(await Promise.all(replies)).toEqual(["hello", "hello"]);
  await expect(greet("192.0.2.1")).rejects.toMatchObject({ code: "EADDRNOTAVAIL" });
});

test.each(["127.0.0.1", "127.0.0.2"])("it is refused if %s is taken, and keeps neither", async (taken) => {
  const port = await greet(taken);
  await expect(greet("127.0.0.1,127.0.0.2", port)).rejects.toMatchObject({
    code: "EADDRINUSE",
    address: taken,
  });
  expect(await greet(taken === "127.0.0.1" ? "127.0.0.2" : "127.0.0.1", port)).toBe(port);
});
