import { expect, test } from "vitest";
import { load, settings, template, yamlOf } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";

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
