import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeResultFiles } from "../../../src/testbed/report/files.js";
import { scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { story } from "../../support/events.js";
import { costs, ended, merged, sweepOf } from "../../support/sweeps.js";

const base = costs(100, 120, 140);
const limits = ["cost<=+2%"];

async function exitCodes(sweep) {
  const merge = async (...flags) =>
    (await command(["sweep", "merge", await sweep, "--out", scratch()(), ...flags])).exitCode;
  return Promise.all([merge("--no-strict"), merge()]);
}

test.each([
  ["wholly inside", costs(90, 109, 131), "met", "passed", [0, 0], /^-8.3% \(-1\d.*% to -\d.*%\)$/],
  ["wholly past", costs(110, 131, 152), "missed", "missed", [3, 3], /^\+9.2% \(\+7.9% to \+10.4%\)$/],
  [
    "across, with its mean past",
    costs(140, 115, 159),
    "inconclusive",
    "inconclusive",
    [4, 4],
    /^\+15% .*about 1\d seeds would/,
  ],
  [
    "across, with its mean inside",
    costs(80, 135, 130),
    "inconclusive",
    "inconclusive",
    [0, 4],
    /^-4.2% .*about \d+ seeds would/,
  ],
  [
    "inside but untrusted",
    base.map((run) => ({ ...run, isBlind: true })),
    "inconclusive",
    "inconclusive",
    [0, 4],
    /cannot decide it. In 3 of 3 runs: The run could not read the nodes/,
  ],
  [
    "past but untrusted",
    costs(150, 170, 190).map((run) => ({ ...run, isBlind: true })),
    "inconclusive",
    "inconclusive",
    [4, 4],
    /cannot decide it/,
  ],
])("an interval that is %s", async (_, variant, verdict, outcome, codes, detail) => {
  const sweep = sweepOf({ base, variant }, { limits });
  const result = await merged(sweep);
  expect(result).toMatchObject({
    outcome,
    thresholds: [{ verdict, met: codes[0] === 0, detail: expect.stringMatching(detail) }],
  });
  expect(await exitCodes(sweep)).toEqual(codes);
  expect(result.read("junit.xml").match(/<(failure|skipped)/g)).toEqual(
    verdict === "met" ? null : ["<failure"],
  );
  const out = scratch()();
  await command(["sweep", "merge", await sweep, "--out", out, "--no-strict"]);
  expect(readFileSync(`${out}/junit.xml`, "utf8").includes("<skipped")).toBe(codes[0] !== codes[1]);
});

test("one seed is promised no interval, and passes no relative threshold", async () => {
  const sweep = sweepOf({ a: costs(100), b: costs(50) }, { limits });
  const { thresholds, read } = await merged(sweep);
  expect(read("summary.md") + read("report.html")).not.toContain("95%");
  expect(thresholds).toMatchObject([
    { verdict: "inconclusive", detail: expect.stringContaining("one seed gives no interval") },
  ]);
  expect(await exitCodes(sweep)).toEqual([4, 4]);
});

test("a sweep with no threshold, and each of its runs, has finished and not passed", async () => {
  const { outcome, read } = await merged(sweepOf({ base }));
  const pages = ["summary.md", "report.html", "runs/variant-1-seed-1/report.html"].map(read);
  expect(
    pages.map((page) =>
      /passed|finished/i.exec(page.replace(/<(script|style)[^]*?<\/\1>/g, ""))?.[0].toLowerCase(),
    ),
  ).toEqual(["finished", "finished", "finished"]);
  expect([outcome, pages.join().includes("Passed")]).toEqual(["passed", false]);
});

/** One node, which goes so many seconds after the load has. A pod keeps it if `isHeld`. */
function fall(seconds, isHeld = false) {
  const run = story();
  run.node(0, "n");
  if (isHeld) run.pod(0, "p");
  if (isHeld) run.bind(0, "p", "n");
  run.step(0, "fall", "down");
  if (seconds) run.emit(seconds, "node-gone", { name: "n" });
  return ended(run, 3000);
}

test("seeds that never scaled down count with their time so far, and are not dropped", async () => {
  const steady = [600, 601, 602, 603, 604].map((seconds) => fall(seconds));
  const { thresholds, variants } = await merged(
    sweepOf(
      {
        steady,
        mostly: [300, 0, 0, 301, 0].map((seconds) => fall(seconds)),
        never: [0, 0, 0, 0, 0].map((seconds) => fall(seconds)),
        held: [fall(300), fall(301), fall(0, true), fall(0, true), fall(0, true)],
      },
      { limits: ["scaleDown100<=+10%"] },
    ),
  );
  expect(thresholds.map(({ met, verdict, detail }) => [met, verdict, detail])).toEqual([
    [
      false,
      "inconclusive",
      expect.stringMatching(/^at least \+219% .*in 3 of 5 runs, the empty nodes had not gone yet/),
    ],
    [false, "missed", expect.stringMatching(/^at least \+398.3% /)],
    [false, "inconclusive", "cannot be judged: the variant did not measure it: in 3 of 5 runs, no node went"],
  ]);
  expect(variants[1].figures.scaleDown100).toMatchObject({
    kind: "at-least",
    count: 5,
    mean: 1920.2,
    trusted: false,
  });
  expect(variants[3]).toMatchObject({
    figures: { scaleDown100: null },
    unmeasured: { scaleDown100: "in 3 of 5 runs, no node went" },
  });
});

/** A busy phase, and then a quiet one up to 900 s. */
function phased(nodes, seconds) {
  const run = story();
  run.step(0, "busy");
  for (let index = 0; index < nodes; index++) run.node(0, `n${index}`);
  run.step(seconds, "quiet");
  return ended(run, 900);
}

test("phases are compared over a common span", async () => {
  const three = (nodes, seconds) => [1, 2, 3].map(() => phased(nodes, seconds));
  const { thresholds, notes } = await merged(
    sweepOf({ base: three(1, 300), twice: three(2, 100) }, { limits: ["phases.busy.cost<=+2%"] }),
  );
  expect(thresholds).toMatchObject([
    { met: false, verdict: "inconclusive", detail: expect.stringMatching(/^\+100% /) },
  ]);
  expect(notes).toContainEqual(
    expect.stringMatching(/^In the phase "busy", the runs measured from 100 s to 5 min/),
  );
});

test("compare doubts the cost of two phases of different lengths", async () => {
  const file = scratch();
  for (const [name, { result }] of Object.entries({ a: phased(1, 300), b: phased(2, 100) })) {
    mkdirSync(file(name));
    await writeResultFiles(file(name), result);
  }
  const args = ["compare", file("a"), file("b"), "--out", file(), "--threshold", "phases.busy.cost<=+2%"];
  expect((await command(args)).stdout).toMatch(
    /inconclusive; untrusted +-33.3%. A measured 5 min and B 100 s/,
  );
  expect((await command(args)).exitCode).toBe(4);
  expect(readFileSync(file("compare.html"), "utf8")).toMatch(
    /Cost in the phase .*busy.* at most.*inconclusive/,
  );
});

test("a relative threshold takes the trust of its own phase, and holds for each round of it", async () => {
  const rounds = (nodes) =>
    [1, 2].map(() => {
      const run = story();
      run.node(0, "n");
      run.step(0, "warm");
      run.emit(20, "gap", { source: "nodes", reason: "reset", since: 10 });
      run.emit(30, "gap-end", { source: "nodes" });
      run.step(100, "day");
      run.step(200, "day");
      if (nodes > 1) run.node(200, "m");
      return ended(run, 300);
    });
  const { thresholds } = await merged(
    sweepOf({ a: rounds(1), b: rounds(2) }, { limits: ["phases.warm.cost<=+2%", "phases.day.cost<=+2%"] }),
  );
  expect(thresholds.map(({ title, trusted, met }) => [title.split(" ")[0], trusted, met])).toEqual([
    ["phases.warm.cost", false, true],
    ["phases.day.cost", true, true],
    ["phases.day#2.cost", true, false],
  ]);
});

test.each([
  ["exactly", [10, 10, 10]],
  ["but for luck", [9.7, 10.2, 9.9]],
])("a variant that is much dearer, at a wait that is equal %s, is beaten", async (_, waits) => {
  const { variants } = await merged(
    sweepOf({ base: costs(100, 101, 102), dear: waits.map((wait) => ({ nodeSeconds: 163, wait })) }),
  );
  expect(variants.map(({ unbeaten }) => unbeaten)).toEqual([true, false]);
});

test("a run whose log was cut short is named, and lowers no mean", async () => {
  const out = await sweepOf({ a: costs(150, 150, 150) });
  const log = `${out}/runs/variant-1-seed-2/events.jsonl`;
  writeFileSync(
    log,
    readFileSync(log, "utf8")
      .split("\n")
      .filter((line) => JSON.parse(line).at <= 10)
      .concat('{"type":"node-gone","at":11,"name":"n"}')
      .join("\n"),
  );
  const { outcome, notes, runs, variants } = await merged(out);
  expect(variants[0].figures.cost).toMatchObject({ count: 2, mean: expect.closeTo(0.15), trusted: false });
  expect([outcome, notes, runs[1].error]).toEqual([
    "failed",
    ["1 of 3 runs failed, and is in no mean."],
    expect.stringMatching(/the log ends here.*Delete its directory/),
  ]);
});

/** Ten pods wait a minute. Each is then evicted so many times, and its replacement binds at once. */
function churned(rounds) {
  const run = story();
  const each = (act) => Array.from({ length: 10 }, (_, index) => act(index));
  run.step(0, "load", "up");
  run.emit(0, "wanted", { workload: "app", count: 10 });
  each((index) => run.pod(0, `p${index}-0`));
  run.node(60, "n");
  each((index) => run.bind(60, `p${index}-0`, "n"));
  for (let round = 1; round <= rounds; round++)
    each((index) => {
      run.emit(100 * round, "pod-ended", { id: `p${index}-${round - 1}`, how: "evicted" });
      run.pod(100 * round, `p${index}-${round}`);
      run.bind(100 * round, `p${index}-${round}`, "n");
    });
  return ended(run, 300);
}

test("evictions improve neither the plotted wait nor a gate on it", async () => {
  const variants = { calm: [0, 0].map(churned), churning: [2, 2].map(churned) };
  const plain = await merged(sweepOf(variants));
  const heights = [...plain.read("report.html").matchAll(/<circle cx="\S+" cy="(\S+)"/g)].map(([, y]) => y);
  expect(heights).toEqual([heights[0], heights[0]]);
  expect(plain.runs[1].figures).toMatchObject({
    podWaitMean: 20,
    waitPerNewPod: 60,
    newPodWaitMean: 60,
    replacements: 20,
    replacementWaitMean: 0,
  });
  const { thresholds, notes } = await merged(
    sweepOf(variants, { limits: ["waitPerNewPod<=-10%", "podWaitMean<=-10%"] }),
  );
  expect([thresholds.map(({ verdict }) => verdict), notes]).toEqual([
    ["missed", "met"],
    [
      expect.stringContaining("pod wait (mean) counts replacement pods"),
      expect.stringContaining("2 seeds can miss trouble that strikes up to 78% of runs"),
    ],
  ]);
});

test("a phase that takes longer cannot hide that behind the common span", async () => {
  const three = (seconds) => [1, 2, 3].map(() => phased(1, seconds));
  const { thresholds } = await merged(
    sweepOf(
      { base: three(600), slower: three(627) },
      { limits: ["phases.busy.duration<=+2%", "phases.busy.cost<=+2%", "phases.busy.cost<=+5%"] },
    ),
  );
  expect(thresholds.map(({ verdict, met, detail }) => [verdict, met, detail])).toEqual([
    ["missed", false, "+4.5% (+4.5% to +4.5%)"],
    ["inconclusive", false, "+0% (+0% to +0%). Over each run's whole phase: +4.5% (+4.5% to +4.5%)"],
    ["met", true, "+0% (+0% to +0%)"],
  ]);
});

test("evictions are not trusted between runs of different lengths", async () => {
  const lasting = (seconds) => [{ seconds }, { seconds }];
  const { thresholds } = await merged(
    sweepOf({ long: lasting(600), short: lasting(200) }, { limits: ["evictions<=+0%", "duration<=-50%"] }),
  );
  expect(thresholds.map(({ verdict }) => verdict)).toEqual(["inconclusive", "met"]);
});

test("a sweep keeps each run's last reading of the counters", async () => {
  const counted = (seconds) => {
    const run = story();
    for (const [at, loops] of [
      [0, 0],
      [50, 5],
      [seconds, 3],
    ])
      run.emit(at, "metrics", { source: "autoscaler", values: { loops } });
    return ended(run, seconds);
  };
  const { runs } = await merged(sweepOf({ a: [counted(80), counted(80.2)] }));
  expect(runs.map(({ figures }) => figures.loops)).toEqual([8, 8]);
});
