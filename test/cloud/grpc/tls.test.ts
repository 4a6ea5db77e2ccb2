import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { createProviderClient } from "../../../src/cloud/grpc/client.js";
import { createAuthority } from "../../../src/testbed/run/lab/certificates.js";
import { scratch } from "../../support/cli.js";
import { createWorld } from "../../support/world.js";

test("mutual TLS admits only the CA's clients, follows rotation, and survives a broken certificate", async () => {
  const file = scratch();
  const install = async (authority) => {
    const { cert, key } = await authority.issue("server");
    for (const [name, text] of Object.entries({ cert, key, ca: authority.cert }))
      writeFileSync(file(name), text);
  };
  const [first, second] = [await createAuthority("first"), await createAuthority("second")];
  await install(first);
  const world = await createWorld();
  await world.start({ tls: { cert: file("cert"), key: file("key"), clientCa: file("ca") } });

  const connects = async (trusted, issuer) => {
    const pair = await issuer?.issue("client");
    const identity = pair && { cert: Buffer.from(pair.cert), key: Buffer.from(pair.key) };
    const client = createProviderClient({
      address: world.provider.address,
      tls: { ca: Buffer.from(trusted.cert), serverName: "localhost", ...identity },
    });
    return client
      .call("NodeGroups")
      .then(
        () => true,
        () => false,
      )
      .finally(() => client.close());
  };
  expect([
    await connects(first, first),
    await connects(first, undefined),
    await connects(first, second),
  ]).toEqual([true, false, false]);
  await expect(world.rpc.call("NodeGroups")).rejects.toMatchObject({ code: 14 });

  await install(second);
  await expect.poll(() => connects(second, second)).toBe(true);
  expect(await connects(second, first)).toBe(false);

  writeFileSync(file("key"), (await second.issue("other")).key);
  await expect.poll(() => world.logs.at(-1).msg).toMatch(/keeping the last good certificates: --tls-key/);
  expect(await connects(second, second)).toBe(true);
});

test.for([
  ["no certificate", /sent no certificate/],
  ["another CA's certificate", /--tls-client-ca \(UNABLE_TO_VERIFY/],
  ["no trust in ours", /not trust/],
  ["plaintext", /speaks plaintext/],
] as const)("clients with %s are logged once, and a probe of the port is not", async ([fault, reason]) => {
  const [ours, other] = [await createAuthority("ours"), await createAuthority("other")];
  const file = scratch({ ...(await ours.issue("server")), ca: ours.cert });
  const world = await createWorld();
  await world.start({ tls: { cert: file("cert"), key: file("key"), clientCa: file("ca") } });
  const { address } = world.provider;
  await once(connect(Number(address.split(":")[1]), "127.0.0.1").end(), "close");

  const { cert, key } = await (fault.startsWith("another") ? other : ours).issue("client");
  const tls = {
    ca: Buffer.from((fault.includes("trust") ? other : ours).cert),
    serverName: "localhost",
    ...(fault !== "no certificate" && { cert: Buffer.from(cert), key: Buffer.from(key) }),
  };
  for (let n = 0; n < 5; n++) {
    const client = createProviderClient({ address, tls: fault === "plaintext" ? undefined : tls });
    await expect(client.call("NodeGroups").finally(() => client.close())).rejects.toMatchObject({ code: 14 });
  }
  await expect
    .poll(() => world.logs.filter(({ msg }) => msg === "a TLS client was refused"))
    .toMatchObject([{ client: "127.0.0.1", reason: expect.stringMatching(reason) }]);
});
