import { readFileSync } from "node:fs";
import { Client, compressionAlgorithms, credentials } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { service } from "../../../src/cloud/grpc/schema.js";
import { recordedSetup } from "../../support/recording.js";
import { startWorld } from "../../support/world.js";

// 1.30.7 asked for the group of its failed instance, and 1.35.2 for that of the node it had just deleted.
const groupsAskedFor = { "1.30.7": ["cheap", "dear"], "1.35.2": ["dear", ""] };

// The shortcut leaves compressed calls to grpc-js.
test.each([
  ["1.30.7", "identity"],
  ["1.35.2", "identity"],
  ["1.35.2", "gzip"],
])("the requests of autoscaler %s are understood, encoded as %s", async (version, encoding) => {
  const groupsOfNodes = groupsAskedFor[version];
  const world = await startWorld(recordedSetup);
  const client = new Client(world.provider.address, credentials.createInsecure(), {
    "grpc.default_compression_algorithm": compressionAlgorithms[encoding],
  });
  onTestFinished(() => client.close());
  const replies: Record<string, any[]> = {};
  const liveIds = new Map();

  for (const { method, request } of JSON.parse(
    readFileSync(`test/fixtures/requests-${version}.json`, "utf8"),
  )) {
    // Node names hold a random token; this run's has the same length, so the encoding stays valid.
    const text = Buffer.from(request, "base64").toString("latin1");
    const bytes = Buffer.from(
      text.replace(/kwok:(cheap|dear)-\w{5}-1/g, (id, group) => liveIds.get(group) ?? id),
      "latin1",
    );
    const { path, responseDeserialize, requestDeserialize } = service[method];
    const reply = await new Promise((resolve, reject) =>
      client.makeUnaryRequest(
        path,
        (same) => same,
        responseDeserialize,
        bytes,
        (error, value) => (error ? reject(error) : resolve(value)),
      ),
    );
    (replies[method] ??= []).push(reply);
    const { id }: any = requestDeserialize(bytes);
    if (method === "NodeGroupIncreaseSize") {
      expect(await world.target(id)).toBe(1);
      liveIds.set(id, (await world.ids(id))[0]);
      if (id === "dear") await world.settled(id, 1);
    }
    if (method === "NodeGroupDeleteNodes") await world.settled(id, 0);
  }

  const prices = (method) => replies[method].map(({ price }) => Number(price.toFixed(6)));
  expect(new Set(prices("PricingNodePrice"))).toEqual(new Set([0.1, 0.5]));
  expect(prices("PricingPodPrice")).toContain(0.096);
  expect(replies.NodeGroupDeleteNodes).toHaveLength(2);
  expect([...new Set(replies.NodeGroupForNode.map(({ nodeGroup }) => nodeGroup.id))]).toEqual(groupsOfNodes);
  expect(replies.NodeGroupGetOptions.find(({ options }) => options).options).toMatchObject({
    utilizationThreshold: 0.5,
    unneededTime: { seconds: 2 },
    oldUnneededTime: { nanoseconds: 2e9 },
    unreadyTime: { seconds: 1200 },
    oldUnreadyTime: { nanoseconds: 1200e9 },
    provisionTime: { seconds: 900 },
    oldProvisionTime: { nanoseconds: 900e9 },
  });
});
