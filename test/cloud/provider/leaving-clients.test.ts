import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as h2 from "../../../bench/raw-http2.js";
import { inParallel } from "../../../src/base/in-parallel.js";
import { service } from "../../../src/cloud/grpc/schema.js";
import { createAuthority } from "../../../src/testbed/run/lab/certificates.js";
import { template } from "../../support/builders.js";
import { scratch, serve } from "../../support/cli.js";
import { createWorld } from "../../support/world.js";

const request = service.NodeGroupTargetSize.requestSerialize({ id: "web" });
const methods = ["NodeGroupTargetSize", "NodeGroupTemplateNodeInfo", "Unknown"].map(h2.callHeaders);
const endings = [h2.frame(h2.GOAWAY, 0, 0, Buffer.alloc(8)), h2.widen(0)];
const burst = fc.array(fc.constantFrom(...methods), { maxLength: 30, size: "max" });
const clients = fc.sample(
  fc.record({
    bursts: fc.array(burst, { minLength: 1, maxLength: 4 }),
    reads: fc.boolean(),
    resets: fc.boolean(),
  }),
  { seed: 1, numRuns: 300 },
);

async function visit(port, pem, { bursts, reads, resets }) {
  const raw = connect(port, "127.0.0.1").on("error", () => {});
  const socket = connectTls({ socket: raw, servername: "localhost", ALPNProtocols: ["h2"], ...pem });
  socket.on("error", () => {}).write(Buffer.concat([h2.preface, h2.setting(4, 2 ** 24), h2.widen(2 ** 26)]));
  await once(socket, "readable");
  if (reads) socket.resume();
  let stream = -1;
  for (const calls of bursts) {
    const frames = calls.flatMap((headers, index) => [
      h2.call((stream += 2), headers, request),
      ...(index % 4 === 3 ? [h2.frame(h2.RST_STREAM, 0, stream, h2.pack([4, 8]))] : []),
    ]);
    socket.write(Buffer.concat([...frames, ...endings.slice(calls.length % 8).slice(0, 1)]));
    await sleep(calls.length % 5);
  }
  if (resets && !raw.destroyed) raw.resetAndDestroy();
  else socket.destroy();
}

// In a process of its own, since the fault that this guards against is an abort.
test.each([[[]], [["--no-shortcut"]]])(
  "serve %j outlives TLS clients that leave in the middle of their calls",
  async (flags) => {
    const authority = await createAuthority("ours");
    const pem = { ...(await authority.issue("both")), ca: authority.cert };
    const file = scratch(pem);
    const large = template("web");
    large.metadata.annotations.note = "x".repeat(150_000);
    const world = await createWorld({ templates: [large] });
    const tls = [`--tls-cert=${file("cert")}`, `--tls-key=${file("key")}`, `--tls-client-ca=${file("ca")}`];
    const { address, kill } = await serve([...world.flags, "--listen=127.0.0.1:0", ...tls, ...flags]);
    await inParallel(clients, (client) => visit(Number(address.split(":")[1]), pem, client));
    expect(await kill("SIGTERM")).toMatchObject({ exitCode: 0 });
  },
);
