import { expect, test } from "vitest";
import { reconfigure } from "../../../src/cloud/fleet/reconfigure.js";
import { stepsOf } from "../../../src/cloud/fleet/steps.js";
import { configOf, namedTemplate, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const zone = "topology.kubernetes.io/zone";
const templates = [
  namedTemplate("m5", "spot", { labels: { [zone]: "a", "topology.ebs.csi.aws.com/zone": "a" } }),
  namedTemplate("big", "spot", { resources: { cpu: "8" } }),
  template("plain", { labels: { [zone]: "a" } }),
];
const offerings = [
  { template: "m5", zones: ["a", "b", "c"], pricePerHour: 0.15 },
  { template: "big", zones: ["a", "b"], pricePerHour: 0.14, capacity: 3 },
];
const mixed = (spot = {}, simulation = {}, list = templates) =>
  configOf(list, { simulation: { groups: { spot: { offerings, ...spot } }, ...simulation } });

const grow = (core, delta, id = "spot") => core.call("NodeGroupIncreaseSize", { id, delta });
const fates = (core, id = "spot"): string[] =>
  [...core.fleet.group(id).instances.values()].map(({ place, life }: any) =>
    life.state === "failed" ? life.error.code : place,
  );
const tally = (list: string[]) =>
  Object.fromEntries([...new Set(list)].map((each) => [each, list.filter((other) => other === each).length]));
const zonesIn = (core) => tally(fates(core).map((fate) => fate.split("/").at(-1) ?? ""));
async function launched(config, delta) {
  const core = createCore(config);
  await grow(core, delta);
  return core;
}

test("zones fill evenly, and the seed alone settles the types, however the launches are batched", async () => {
  const whole = await launched(mixed(), 30);
  const piecemeal = createCore(mixed());
  for (let call = 0; call < 10; call++) await grow(piecemeal, 3);
  expect(zonesIn(whole)).toEqual({ a: 10, b: 10, c: 10 });
  expect(fates(whole).filter((fate) => fate.startsWith("big/"))).toHaveLength(3);
  expect(fates(piecemeal)).toEqual(fates(whole));
  expect(fates(await launched(mixed({}, { seed: 2 }), 30))).not.toEqual(fates(whole));
});

test("cheapest takes the cheapest of the emptiest zones, until it runs out", async () => {
  const all = fates(await launched(mixed({ allocation: "cheapest" }), 9));
  expect(all.map((fate) => fate.split("/")[0]).join(" ")).toBe("big big m5 big m5 m5 m5 m5 m5");
});

test("a zone's capacity holds for every group, and a launch fails only when no offering has room", async () => {
  const core = await launched(
    mixed({}, { zones: { a: { capacity: 0 }, b: { capacity: 2 }, c: { capacity: 4 } } }),
    7,
  );
  await grow(core, 1, "plain");
  expect([zonesIn(core), fates(core, "plain")]).toEqual([{ b: 2, c: 4, STOCKOUT: 1 }, ["STOCKOUT"]]);
  const { instances } = await core.call("NodeGroupNodes", { id: "spot" });
  expect(instances.at(-1).status.error.message).toMatch(
    /no offering has room: zone a's .*zone b's .*zone c's/,
  );
});

test("a quota counts each type's own CPUs, and a small type fills what a large one cannot", async () => {
  const quotas = { region: { groups: ["spot"], cpu: 20 } };
  const all = fates(await launched(mixed({ allocation: "cheapest" }, { quotas }), 4));
  expect(all.map((fate) => fate.split("/")[0])).toEqual(["big", "big", "m5", "QUOTA_EXCEEDED"]);
});

test("each node has its offering's shape, zone and price, and the autoscaler is shown the first", async () => {
  const core = await launched(mixed(), 12);
  const nodes: any[] = [];
  const writer: any = { create: async (node) => ({ version: String(nodes.push(node)) }) };
  for (const name of core.fleet.instances.keys()) await stepsOf(core.fleet, name)[0]?.run(writer);
  const seen = nodes.map(({ metadata: { labels, annotations }, status }) =>
    [
      status.capacity.cpu,
      labels[zone],
      labels["topology.ebs.csi.aws.com/zone"],
      annotations["kwok-grpc-provider/price-per-hour"],
    ].join(" "),
  );
  expect(seen).toEqual(
    fates(core).map((fate) =>
      fate.startsWith("m5") ? `4 ${fate.at(-1)} ${fate.at(-1)} 0.15` : `8 ${fate.at(-1)}  0.14`,
    ),
  );
  const period = { start: { seconds: 0 }, end: { seconds: 3600 } };
  const big = nodes.find(({ status }) => status.capacity.cpu === "8").metadata;
  expect(await core.call("PricingNodePrice", { node: big, ...period })).toEqual({ price: 0.14 });
  expect(core.fleet.group("spot").spec.template).toMatchObject({
    labels: { [zone]: "a" },
    status: { capacity: { cpu: "4" } },
  });

  const next = createCore(mixed());
  for (const node of nodes) next.observer.upsert(node);
  expect(fates(next)).toEqual(fates(core));
});

test("the choice is in the write that acknowledges it, and outlasts a restart into an outage", async () => {
  let saved = "";
  const limit = { zones: { c: { capacity: 1 } } };
  const core = createCore(mixed({ capacity: 9 }, limit), { save: async (text) => void (saved = text) });
  await grow(core, 10);
  const next = createCore(mixed({ capacity: 9 }, { seed: 7, zones: { a: { capacity: 0 } } }));
  next.restore(saved);
  expect([fates(next), fates(core).at(-1)]).toEqual([fates(core), "STOCKOUT"]);
});

test("a ledger from before the group had offerings opens, and 50,000 choices fit a ConfigMap", async () => {
  let saved = "";
  const roomy = [namedTemplate("m5", "spot", { max: 50_000 }), templates[1]];
  const core = createCore(mixed({}, {}, roomy), { save: async (text) => void (saved = text) });
  core.restore('{"version":1,"groups":[{"id":"spot","serial":3,"launches":["spot-x-[1-3]"]}]}');
  expect(zonesIn(core)).toEqual({ a: 1, b: 1, c: 1 });
  await grow(core, 49_997);
  expect(saved.length).toBeLessThan(2 ** 19);
});

test("a group starts where its offerings' desired counts say, and the cloud picks the rest", async () => {
  const list = [namedTemplate("m5", "spot", { desired: 6 }), templates[1]];
  const given = [
    { template: "m5", zones: ["a", "b", "c"], desired: { a: 3 } },
    { template: "big", zones: ["a", "b"], desired: 1 },
  ];
  const core = createCore(mixed({ offerings: given }, {}, list));
  core.restore();
  await core.committer.maintain();
  expect(tally(fates(core))).toEqual({ "m5/a": 3, "big/a": 1, "big/b": 1, "m5/c": 1 });
});

test("an instance whose offering is edited away boots as the nearest one", async () => {
  const core = await launched(mixed({ allocation: "cheapest" }), 1);
  reconfigure(
    core.fleet,
    core.observer,
    mixed({ offerings: [offerings[0], { template: "big", zones: ["c"] }] }),
  );
  expect([...core.fleet.instances.values()].map((each) => core.fleet.offeringOf(each).place)).toEqual([
    "big/c",
  ]);
});

test("only a template that is not offered is warned of", () => {
  expect(mixed().warnings).toEqual([]);
  expect(mixed({ offerings: [offerings[0]] }).warnings).toEqual([
    expect.stringMatching(/"big" differs from "m5"/),
  ]);
});

test.each([
  [
    { offerings: [{ template: "m6" }] },
    {},
    /groups.spot.offerings\[0\].template: .* no Node named "m6"; the nearest is "m5"/,
  ],
  [{ offerings: [{ template: "template-plain" }] }, {}, /give that Node this group's pool/],
  [{ offerings: [{ zones: ["a"] }, { template: "m5" }] }, {}, /offerings\[1\]: "m5" is offered twice/],
  [{ offerings: [{ zones: ["a"], desired: { b: 1 } }] }, {}, /desired: "b" is not among its zones/],
  [{ offerings: [] }, {}, /list an offering/],
  [{ zones: ["a", "b"] }, {}, /keep one of the two/],
  [{ allocation: "lowest-price" }, {}, /write random or cheapest/],
  [{}, { zones: { d: { capacity: 0 } } }, /simulation.zones: no group is in zone "d"; there are: a, b, c/],
])("%j with %j is refused", (spot, simulation, message) =>
  expect(() => mixed(spot, simulation)).toThrow(message),
);
