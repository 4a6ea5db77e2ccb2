import { expect, test } from "vitest";
import { parseDocuments } from "../../../src/base/yaml.js";
import { checkForLab } from "../../../src/testbed/run/lab/provider-config.js";
import { inputOf, load, settings, template, yamlOf } from "../../support/builders.js";
import { cli, scratch } from "../../support/cli.js";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const groups = (count) =>
  yamlOf(settings()) + lines(count, (index) => `\n---\n${JSON.stringify(template(`g${index}`))}`);

test.each([
  ["size", "# ".padEnd(9 * 2 ** 20, "x"), /limit of 8 MiB/],
  ["tokens", `[${"a,".repeat(3_000_000)}]`, /limit of 2000000 YAML tokens/],
  ["flow nesting", "[".repeat(500_000), /limit of 100 levels/],
  ["block nesting", "- ".repeat(500_000), /limit of 100 levels/],
  [
    "an alias bomb",
    `a0: &a0 [x]\n${lines(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`)}`,
    /at most 10000 times/,
  ],
  ["a repeated large anchor", `a: &a [${"x,".repeat(5000)}]\nb: [${"*a,".repeat(5000)}]`, /expanded values/],
  ["an alias cycle", "a: &a [*a]", /limit of 100 levels/],
  [
    "stray commas",
    `[${",".repeat(800_000)}]`,
    /^error: .*line 1: not valid YAML: Unexpected , in flow sequence.*$/,
  ],
  ["stray commas outside a list", ",".repeat(800_000), /line 1: not valid YAML/],
  [
    "a key's length",
    `${yamlOf(settings())}simulation:\n  ? ${"k".repeat(3_000_000)}\n  : 1`,
    /^error: .{0,600}the nearest known one is "\w+"$/,
  ],
  ["a group's name", yamlOf(settings(), template("g".repeat(300))), /limit of 253 characters/],
  [
    "a template's size",
    yamlOf(settings(), template("g", { status: { images: [{ names: ["x".repeat(2 ** 21)] }] } })),
    /limit of 1 MiB for a template/,
  ],
  ["groups", groups(2001), /limit of 2000 groups/],
])("input past the limit on %s is refused within a 128 MiB heap", async (_, text, message) => {
  const file = scratch({ "in.yaml": text })("in.yaml");
  const { exitCode, stderr } = await cli(["validate", "-f", file], {
    env: { NODE_OPTIONS: "--max-old-space-size=128" },
  });
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test("500 templates can share one anchor", () => {
  const items = lines(
    500,
    (n) =>
      `- {kind: Node, metadata: {labels: {pool: g${n}}}, status: ${n ? "*s" : "&s {capacity: {pods: 1}}"}}`,
  );
  expect(load(yamlOf(settings()), items).groups).toHaveLength(500);
});

const padded = (group) => template(group, { status: { images: [{ names: ["x".repeat(100_000)] }] } });

test("a dump too large for a ConfigMap goes into a lab without its unused templates", () => {
  const input = inputOf(yamlOf(settings(), ...Array.from({ length: 30 }, (_, n) => padded(`g${n % 3}`))));
  expect(checkForLab(input, () => {}).templates).toHaveLength(3);
});

test("groups too large for a ConfigMap are named by validate, and refused before a lab starts", async () => {
  const file = scratch({
    "in.yaml": yamlOf(settings(), ...Array.from({ length: 12 }, (_, n) => padded(`g${n}`))),
  });
  const stderr = expect.stringMatching(/^\w+: .*past the 1 MiB of a ConfigMap.*$/);
  expect(await cli(["validate", "-f", file("in.yaml")])).toMatchObject({ exitCode: 0, stderr });
  expect(await cli(["lab", "up", "-f", file("in.yaml")], { env: { XDG_STATE_HOME: file() } })).toMatchObject({
    exitCode: 2,
    stderr,
  });
});

test("9,999 aliases of as many anchors, and merge keys, give their values", () => {
  const text = `${lines(9999, (n) => `a${n}: &a${n} ${n}\nb${n}: *a${n}`)}\nbase: &base {x: 1, w: 1.10}\nlabels: {<<: *base, x: 2}`;
  expect(parseDocuments({ name: "f", text })[0]).toMatchObject({
    b9998: 9998,
    base: { w: 1.1 },
    labels: { x: "2", w: "1.10" },
  });
});
