import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLedger } from "../../../src/cloud/fleet/ledger.js";
import { packNames, unpackNames } from "../../../src/cloud/fleet/name-ranges.js";
import { configOf, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const config = configOf([template("a", { max: 50_000, desired: 0 }), template("b", { desired: 2 })]);

test("packed names unpack to the same names", () => {
  const name = fc
    .tuple(fc.constantFrom("a-", "a-b-", "a.", "a-0"), fc.nat(40))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 80 }), (names) => {
      expect([...unpackNames(packNames(names))].sort()).toEqual(names.toSorted());
    }),
    { seed: 1 },
  );
});

test("50,000 outstanding launches take a few hundred bytes", async () => {
  let saved = "";
  const core = createCore(config, { save: async (text) => void (saved = text) });
  await core.call("NodeGroupIncreaseSize", { id: "a", delta: 50_000 });
  expect(saved.length).toBeLessThan(300);
  const next = createCore(config);
  next.restore(saved);
  expect([...next.fleet.instances.keys()]).toEqual([...core.fleet.instances.keys()]);
});

test("concurrent calls share a write, and are checked against each other", async () => {
  let writes = 0;
  const core = createCore(config, {
    save: async () => {
      writes++;
    },
  });
  const calls = Array.from({ length: 30 }, () => core.call("NodeGroupIncreaseSize", { id: "b", delta: 10 }));
  const outcomes = await Promise.allSettled(calls);
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(20);
  expect([writes, core.fleet.group("b").target]).toEqual([2, 200]);
});

test("format version 1 stays readable", () => {
  const core = createCore(config);
  core.restore(
    '{"version":1,"groups":[{"id":"a","serial":9,"launches":["a-x-[1-2,5]"],"topUps":["a-x-[9]"],"deletions":["old"]},{"id":"b","serial":2}]}',
  );
  expect([...core.fleet.instances.keys()]).toEqual(["a-x-1", "a-x-2", "a-x-5", "a-x-9"]);
  expect([
    core.fleet.isBuried("old"),
    core.fleet.group("a").serials["scale-up"],
    core.fleet.group("b").startSize,
  ]).toEqual([true, 9, 0]);
});

test("a newer format is refused, not overwritten", () => {
  expect(() => parseLedger('{"version":2,"groups":[]}', "state")).toThrow(
    /state: version: not a format that this release reads/,
  );
});

test("while 20,000 launches finish the ledger is written some dozen times, and ends without them", async () => {
  const saves: string[] = [];
  const core = createCore(config, { save: async (text) => void saves.push(text) });
  await core.call("NodeGroupIncreaseSize", { id: "a", delta: 20_000 });
  for (const [index, instance] of [...core.fleet.instances.values()].entries()) {
    core.fleet.update(instance, {
      state: "running",
      uid: "u",
      seenAt: 0,
      unlabelled: false,
      unequipped: false,
    });
    if (index % 100 === 99) await core.committer.maintain();
  }
  expect(saves.length).toBeLessThan(40);
  expect(parseLedger(saves.at(-1) ?? "", "ledger").groups[0].launches).toBeUndefined();
});
