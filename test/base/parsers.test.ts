import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDuration } from "../../src/base/duration.js";
import { InputError } from "../../src/base/errors.js";
import { parseQuantity } from "../../src/base/quantity.js";
import { load, settings, template, yamlOf } from "../support/builders.js";

const seeded = { seed: 1, numRuns: 2000 };
const from = (alphabet) => fc.string({ unit: fc.constantFrom(...alphabet.split("")), maxLength: 12 });

test.each([
  ["1.5Gi", 1_610_612_736],
  ["500m", 0.5],
  ["100n", 1e-7],
  ["2k", 2000],
  ["1E", 1e18],
  ["1E3", 1000],
  [".5", 0.5],
  ["+1e-3", 0.001],
])("the quantity %s is %d", (text, value) => expect(parseQuantity(text)).toBe(value));

test.each(["", "16GB", "1K", "1ki", "1 Gi", "1e", "0x10", "1,5", "Infinity", "1e999"])(
  "%j is not a quantity",
  (text) => {
    expect(parseQuantity(text)).toBeUndefined();
  },
);

test.each([
  ["0", 0],
  ["1h2m3.5s", 3_723_500],
  ["250ms", 250],
  [".5m", 30_000],
  ["1500us", 1.5],
])("the duration %s is %d ms", (text, value) => {
  expect(parseDuration(text)).toBe(value);
});

test.each(["", "5", "1d", "-1s", "1s ", "s", "1m30", "9999999999h"])("%j is not a duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test("any text parses to a finite number or to nothing", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), from("0123456789.+-eEnumkKMGish")), (text) => {
      for (const value of [parseQuantity(text), parseDuration(text)])
        expect(value === undefined || Number.isFinite(value)).toBe(true);
    }),
    seeded,
  );
});

test("written durations and quantities read back", () => {
  fc.assert(
    fc.property(fc.nat(999), fc.nat(999), fc.nat(999), (x, y, z) => {
      expect(parseDuration(`${x}h${y}m${z}ms`)).toBe(x * 3_600_000 + y * 60_000 + z);
      expect([parseQuantity(`${x}Mi`), parseQuantity(`${y}m`)]).toEqual([x * 2 ** 20, y / 1000]);
    }),
    seeded,
  );
});

test("a damaged file loads or gives an input error, and nothing else", () => {
  const simulation = {
    defaults: { bootDelay: { min: "1s", max: "2s" }, zones: ["a"] },
    quotas: { q: { groups: ["a"], cpu: 1 } },
  };
  const text = yamlOf(
    settings({ simulation }),
    template("a", { min: 1, taints: [{ key: "k", effect: "NoSchedule" }] }),
  );
  fc.assert(
    fc.property(fc.nat(text.length), fc.nat(30), from("\n :-[]{}&*!|\"'#<?~1a"), (at, cut, insert) => {
      try {
        load(text.slice(0, at) + insert + text.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    seeded,
  );
});
