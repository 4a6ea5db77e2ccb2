import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { yamlOf } from "../../support/builders.js";
import { cli, scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { costs, merged, sweepOf } from "../../support/sweeps.js";

const scenario = () =>
  scratch({ "s.yaml": yamlOf({ autoscaler: false, steps: [{ sleep: "1ms" }], sweep: { seeds: 1 } }) })(
    "s.yaml",
  );
const old = "test/fixtures/result-v1.json";
const commands = {
  sweep: async () => ["sweep", scenario(), "--restart"],
  merge: async () => ["sweep", "merge", await sweepOf({ a: costs(1) })],
  run: async () => ["run", scenario()],
  compare: async () => ["compare", old, old],
};

test.each([
  ["sweep", "plan.json"],
  ["sweep", "summary.md"],
  ["merge", "plan.json"],
  ["merge", "report.html"],
  ["run", "junit.xml"],
  ["run", "events.jsonl"],
  ["compare", "compare.html"],
])("%s leaves a user's own %s alone", async (verb, name) => {
  const own = '{"version": 1, "name": "mine", "steps": []}';
  const file = scratch({ [name]: own });
  const { exitCode, stderr } = await command([...(await commands[verb]()), "--out", file()]);
  expect([readdirSync(file()), readFileSync(file(name), "utf8")]).toEqual([[name], own]);
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringContaining(`holds ${name}, which this program did not write`),
  ]);
});

test("run leaves a user's own logs alone", async () => {
  const file = scratch();
  mkdirSync(file("logs"));
  writeFileSync(file("logs/autoscaler.log"), "mine");
  expect(await command(["run", scenario(), "--out", file()])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("holds logs/autoscaler.log"),
  });
});

test("our own files are written again", async () => {
  const shard = await sweepOf({ a: costs(1) });
  const { out } = await merged(shard);
  for (const args of [
    ["sweep", "merge", shard, "--out", out],
    ["report", `${out}/runs/variant-1-seed-1`],
    ...[1, 2].map(() => ["compare", old, old, "--out", out]),
  ])
    expect(await command(args)).toMatchObject({ exitCode: 0 });
});

test("a run that is refused for a mistyped flag keeps the last result", async () => {
  const file = scratch({
    "s.yaml": yamlOf({ autoscaler: { flags: { expandr: "price" } }, steps: [{ sleep: "1s" }] }),
    autoscaler: '#!/bin/sh\necho "unknown flag: --expandr"',
  });
  chmodSync(file("autoscaler"), 0o755);
  const out = `${await sweepOf({ a: costs(1) })}/runs/variant-1-seed-1`;
  const state = () => ["result.json", "events.jsonl"].map((name) => readFileSync(`${out}/${name}`, "utf8"));
  const before = state();
  const { exitCode, stderr } = await cli([
    "run",
    file("s.yaml"),
    "--autoscaler",
    file("autoscaler"),
    "--out",
    out,
  ]);
  expect([exitCode, stderr, state()]).toEqual([2, expect.stringContaining("expandr"), before]);
});

test("a sweep that cannot write names the path, and leaves no draft", async () => {
  const out = scratch()();
  const shard = await sweepOf({ a: costs(1) });
  // A limit of no bytes fails each write as a full disk does, with an error that has no path.
  const command = ["node", "dist/cli/main.js", "sweep", "merge", shard, "--out", out];
  const { exitCode, stderr } = await execa("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", ...command], {
    reject: false,
  });
  expect([exitCode, stderr, readdirSync(out)]).toEqual([1, expect.stringContaining(`${out}/`), []]);
});
