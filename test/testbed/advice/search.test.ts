import { expect, test } from "vitest";
import { confirm } from "../../../src/testbed/advice/search/confirm.js";
import { Findings } from "../../../src/testbed/advice/search/findings.js";
import { Search } from "../../../src/testbed/advice/search/search.js";

/** Returns luck from -1 to 1, which is the same for the same text. */
const luckOf = (text) =>
  ([...text].reduce((hash, each) => Math.imul(hash ^ each.charCodeAt(0), 2654435761) >>> 7, 7) % 2001) /
    1000 -
  1;

/** Searches a made-up cluster. A proposal's id is SLOT or SLOT:VALUE, and `model` says what a set of ids saves and harms. */
async function searched(ids, model, { luck = 0, time = 1000, salt = "" } = {}) {
  const proposals: any[] = ids.map((id, index) => ({
    id,
    slot: id.split(":")[0],
    kind: id.replace(/\d/g, ""),
    worth: ids.length - index,
  }));
  const runs = new Set<string>();
  const rounds: any[] = [];
  const runsOf = ({ trial, sets, seeds }) =>
    [[], ...sets].flatMap((set) => seeds.map((seed) => `${trial} ${seed} ${set.map(({ id }) => id).sort()}`));
  const labs = {
    timeFor: (round) => new Set(runsOf(round).filter((run) => !runs.has(run))).size,
    timeLeft: async () => time - runs.size,
    async perform(round) {
      rounds.push(round);
      for (const run of runsOf(round)) runs.add(run);
      return round.sets.map((set) => {
        const own = set.map(({ id }) => id).sort();
        const { saving, harm, mayBeLuck, isUnknown, spread } = model(
          (id) => own.includes(id),
          round.trial,
          round.seeds,
        );
        const noise = round.seeds.map((seed) => luckOf(`${salt}${seed}${own}`) - luckOf(`${salt}${seed}`));
        const mean = noise.reduce((sum, each) => sum + each) / noise.length;
        return {
          set,
          assessment: {
            seeds: round.seeds.length,
            saving: saving + (luck * mean) / 2,
            objections: harm ? [{ text: "harms pods", excess: 2, mayBeLuck, isUnknown }] : [],
            differences: spread
              ? { costPerHour: { baseline: 1, interval: [-saving - spread, spread - saving] } }
              : {},
          },
        };
      });
    },
  };
  const [findings, confirmation]: any[] = [new Findings(), {}];
  const search = new Search({ proposals, labs, findings }, (changes) => 13 + changes);
  await confirm(await search.run(), search, confirmation);
  return {
    taken: confirmation.load?.set.map(({ id }) => id) ?? [],
    reasons: Object.fromEntries([...findings.rejected].map(([{ id }, { reason }]) => [id, reason])),
    open: findings.openCount,
    confirmation,
    rounds,
    runs: runs.size,
  };
}

const sum = (has, worths) =>
  Object.entries<number>(worths).reduce((all, [id, worth]) => all + (has(id) ? worth : 0), 0);

test("it takes what saves, the largest first, and says why it left the rest", async () => {
  const worths = { a: 0.03, b: 0.08, trap: 0.2, dear: -0.1, idle: 0 };
  const { taken, reasons } = await searched(Object.keys(worths), (has) => ({
    saving: sum(has, worths),
    harm: has("trap"),
  }));
  expect(taken).toEqual(["b", "a"]);
  expect(reasons).toEqual({
    trap: "It harms pods.",
    dear: "It costs 10% more.",
    idle: "It adds nothing to the other changes.",
  });
});

test("it finds two changes that pay only together, and keeps one of two that do the same", async () => {
  const model = (has) => ({
    saving: (has("a") && has("b") ? 0.1 : 0) + (has("a") && (has("c") || has("d")) ? 0.05 : 0),
  });
  const { taken } = await searched(["a", "b", "c", "d", "idle"], model);
  expect(taken.sort().join()).toMatch(/^a,b,[cd]$/);
});

test("of a slot's values it takes the mildest that saves as much beside the others", async () => {
  const model = (has) => ({
    saving: has("a") ? 0.05 + sum(has, { "t:1": 0.01, "t:2": 0.04, "t:3": 0.041 }) : 0,
  });
  expect((await searched(["a", "t:1", "t:2", "t:3"], model)).taken).toEqual(["a", "t:2"]);
});

test.each(["search", "load", "stress"])(
  "a harm that two changes do together in the trial %s costs the lesser",
  async (where) => {
    const model = (has, trial) => ({
      saving: sum(has, { a: 0.1, b: 0.05, c: 0.03 }),
      harm: has("a") && has("b") && trial === where,
    });
    const { taken, reasons, confirmation } = await searched(["a", "b", "c"], model);
    expect([taken, reasons]).toEqual([["a", "c"], { b: "In a set with others, it harms pods." }]);
    expect(confirmation.hasSeenAll === true).toBe(where === "load");
  },
);

test.each(["stress", "load"])(
  "after a harm in the trial %s, the figure comes from seeds that chose nothing",
  async (where) => {
    const model = (has, trial) => ({
      saving: sum(has, { a: 0.1, b: 0.05 }),
      harm: has("b") && trial === where,
    });
    const { rounds, confirmation } = await searched(["a", "b"], model);
    const final = rounds.findLast(({ purpose }) => purpose === "confirm");
    const choosing = rounds.filter(({ purpose }) => !["confirm", "steps"].includes(purpose));
    expect(final).toMatchObject({ trial: "load", sets: [confirmation.load.set], seeds: { length: 9 } });
    expect(choosing.flatMap(({ seeds }) => seeds).filter((seed) => final.seeds.includes(seed))).toEqual([]);
  },
);

test("one unlucky run does not cost a saving", async () => {
  const model = (has, _, seeds) => ({ saving: sum(has, { a: 0.1 }), harm: has("a") && seeds.length === 1 });
  expect((await searched(["a"], model)).taken).toEqual(["a"]);
});

test.each([
  ["both seeds show", { saving: 0.1 }, 1000, 0],
  ["one of two seeds shows", { saving: 0.1, mayBeLuck: true }, 1000, 1],
  ["there is no time to check", { saving: 0.1 }, 15, 1],
  ["may be luck, of a change that may pay with others,", { saving: 0, mayBeLuck: true }, 1000, 1],
])("a harm that %s rules a change out, or leaves it open", async (_, seen, time, count) => {
  const { taken, open } = await searched(["a"], () => ({ ...seen, harm: true }), { time });
  expect([taken, open]).toEqual([[], count]);
});

test("with little time it tries the most promising, and stays within that time", async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `p${index}`);
  const { taken, reasons, runs } = await searched(
    ids,
    (has) => ({ saving: sum(has, { p0: 0.1, p29: 0.1 }) }),
    { time: 40 },
  );
  expect([taken, reasons.p29]).toEqual([["p0"], "There was no time to try it."]);
  expect(runs).toBeLessThanOrEqual(40);
});

test("luck of a point a run loses no saving", async () => {
  const worths = { a: 0.06, b: 0.04, c: 0.03, d: 0, e: 0, f: 0, g: 0, h: 0 };
  for (let salt = 0; salt < 50; salt++) {
    const options = { luck: 0.01, salt: `${salt} ` };
    const loose = await searched(Object.keys(worths), (has) => ({ saving: sum(has, worths) }), options);
    expect(loose.taken).toEqual(expect.arrayContaining(["a", "b", "c"]));
  }
});

test("a harm that only a late seed shows is traced on that seed", async () => {
  const worths = { trap: 0.1, a: 0.05, b: 0.03 };
  const model = (has, _, seeds) => ({ saving: sum(has, worths), harm: has("trap") && seeds.includes(106) });
  expect((await searched(Object.keys(worths), model)).taken).toEqual(["a", "b"]);
});

test("two changes that each do the same harm are both dropped, and no other", async () => {
  const worths = { t1: 0.1, t2: 0.09, a: 0.05, b: 0.03 };
  const model = (has, trial) => ({
    saving: sum(has, worths),
    harm: trial === "stress" && (has("t1") || has("t2")),
  });
  const { taken, reasons } = await searched(Object.keys(worths), model);
  expect([taken, reasons.t1, reasons.t2]).toEqual([["a", "b"], "It harms pods.", "It harms pods."]);
});

test.each([
  [{ "t:1": 0.1, "t:2": 0.12, "t:3": 0.15 }, ["t:1"]],
  [{ "t:1": 0.1, "t:2": 0.15, "u:1": 0.05, "u:2": 0.08 }, ["t:1", "u:1"]],
])("where the bolder values of %j harm under stress, the mildest are taken", async (worths, taken) => {
  const model = (has, trial) => ({
    saving: sum(has, worths),
    harm: trial === "stress" && ["t:2", "t:3", "u:2"].some(has),
  });
  expect((await searched(Object.keys(worths), model)).taken).toEqual(taken);
});

test("a slot whose best option harms under stress goes to another that saves", async () => {
  const model = (has, trial) => ({
    saving: sum(has, { "g:min": 0.1, "g:type": 0.08 }),
    harm: trial === "stress" && has("g:min"),
  });
  expect((await searched(["g:min", "g:type"], model)).taken).toEqual(["g:type"]);
});

test("a small saving is not lost to an option of its slot that saves nothing", async () => {
  const model = (has) => ({ saving: sum(has, { "g:min": 0.018 }) });
  expect((await searched(["g:min", "g:type"], model)).taken).toEqual(["g:min"]);
});

test("a change that costs a little does not hide a pair", async () => {
  const model = (has) => ({
    saving: sum(has, { big: 0.1, dear: -0.018 }) + (has("a") && has("b") ? 0.018 : 0),
  });
  expect((await searched(["big", "a", "b", "dear"], model)).taken.sort()).toEqual(["a", "b", "big"]);
});

test("half of a pair goes when the other half harms", async () => {
  const model = (has, trial) => ({
    saving: sum(has, { big: 0.1 }) + (has("a") && has("b") ? 0.05 : 0),
    harm: trial === "stress" && has("b"),
  });
  expect((await searched(["big", "a", "b"], model)).taken).toEqual(["big"]);
});

test.each(["load", "stress"])(
  "a harm in the trial %s that may be luck costs only its cause",
  async (where) => {
    const model = (has, trial, seeds) => ({
      saving: sum(has, { a: 0.1, b: 0.05, c: 0.03 }),
      harm: trial === where && has("b") && seeds.some((seed) => seed % 50 === 2),
      mayBeLuck: seeds.length > 1,
    });
    const { taken, open } = await searched(["a", "b", "c"], model);
    expect([taken, open]).toEqual([["a", "c"], 1]);
  },
);

test("a harm among eight changes is traced, and the rest confirmed, in 65 runs", async () => {
  const worths = Object.fromEntries("abcdefgh".split("").map((id) => [id, 0.04]));
  const model = (has, trial) => ({ saving: sum(has, worths), harm: trial === "stress" && has("f") });
  const { taken, runs } = await searched("abcdefghijklmn".split(""), model, { time: 65 });
  expect([taken.join(""), runs <= 65]).toEqual(["abcdegh", true]);
});

test("a repaired set is held to every seed that failed", async () => {
  const model = (has, _, seeds) => ({
    saving: sum(has, { a: 0.1, b: 0.05, c: 0.03 }),
    harm: (has("b") && seeds.includes(102)) || (has("a") && seeds.includes(103)),
  });
  expect((await searched(["a", "b", "c"], model)).taken).toEqual(["c"]);
});

test("a milder option that pays only in company takes a culprit's slot", async () => {
  const model = (has, trial) => ({
    saving: has("a") ? sum(has, { "t:1": 0.05, "t:2": 0.06 }) : sum(has, { "t:2": 0.01 }),
    harm: trial === "stress" && has("t:2"),
  });
  expect((await searched(["a", "t:1", "t:2"], model)).taken.sort()).toEqual(["a", "t:1"]);
});

test("a change that costs more goes, however short the time", async () => {
  const model = (has) => ({ saving: sum(has, { big: 0.025, dear: -0.018 }) });
  expect((await searched(["big", "dear"], model, { time: 18 })).taken).toEqual(["big"]);
});

test("what was ruled out beside a change is open again once that change is dropped", async () => {
  const model = (has, trial) => ({
    saving: sum(has, { a: 0.1, b: 0.05 }),
    harm: has("a") && (trial === "stress" || has("b")),
  });
  const { taken, open, reasons } = await searched(["a", "b"], model);
  expect([taken, open]).toEqual([[], 1]);
  expect(reasons.b).toMatch(/harms pods\. That was beside a change that is not taken\.$/);
});

test("a small saving alone does not hide what a bolder option saves with others", async () => {
  const model = (has) => ({
    saving: has("a") && has("t:3") ? 0.1 : sum(has, { "t:1": 0.006, "t:3": 0.006 }),
  });
  expect((await searched(["a", "t:1", "t:3"], model)).taken.sort()).toEqual(["a", "t:3"]);
});

test("a repaired set does not pass by runs that show nothing", async () => {
  const model = (has, _, seeds) => ({
    saving: sum(has, { a: 0.1, b: 0.05 }),
    harm: (has("b") && seeds.includes(102)) || (has("a") && seeds.includes(103)),
    isUnknown: !has("b"),
  });
  expect((await searched(["a", "b"], model)).taken).toEqual([]);
});

test("an option that comes in after the stress is held to the seeds that failed before", async () => {
  const model = (has, trial, seeds) => ({
    saving: sum(has, { a: 0.1, b: 0.05, "t:1": 0.03, "t:2": 0.04 }),
    harm: trial === "stress" ? has("t:2") : (has("b") || has("t:1")) && seeds.includes(102),
  });
  expect((await searched(["a", "b", "t:1", "t:2"], model)).taken).toEqual(["a"]);
});

test("each kind of change in a slot is tried in company", async () => {
  const model = (has) => ({ saving: has("cut") && has("g:min") ? 0.15 : 0 });
  expect((await searched(["cut", "g:min", "g:type"], model)).taken).toEqual(["cut", "g:min"]);
});

test("seeds that were picked for a harm rule nothing out", async () => {
  const model = (has, trial, seeds) => ({
    saving: sum(has, { a: 0.1, b: 0.05 }),
    harm: trial === "load" && (has("b") || (has("a") && seeds.length === 2)),
  });
  expect(await searched(["a", "b"], model)).toMatchObject({ taken: [], open: 1 });
});

test("of two changes that do the same, the other comes in for one that harms", async () => {
  for (const bad of ["c", "d"]) {
    const model = (has, trial) => ({
      saving: has("c") || has("d") ? 0.1 : 0,
      harm: trial === "stress" && has(bad),
    });
    expect((await searched(["c", "d"], model)).taken).toEqual([bad === "c" ? "d" : "c"]);
  }
});

test("a winner whose saving goes on fresh seeds leaves open what it outdid", async () => {
  const model = (has, trial) => ({ saving: trial === "search" && (has("c") || has("d")) ? 0.1 : 0 });
  expect((await searched(["c", "d"], model)).open).toBe(1);
});

test("a first look that cannot rule out a clear saving gets more seeds", async () => {
  const model = (has, _, { length }) => ({
    saving: has("a") ? (length === 3 ? 0.009 : 0.03) : 0,
    spread: 0.1 / length,
  });
  expect((await searched(["a"], model)).confirmation.load.assessment.seeds).toBe(9);
});

test("a pair that a dear change hides is found, or stays open if there is no time to sort them", async () => {
  const model = (has) => ({ saving: sum(has, { dear: -0.018 }) + (has("a") && has("b") ? 0.018 : 0) });
  for (let time = 20; time < 30; time++) {
    const { taken, open } = await searched(["a", "b", "dear"], model, { time });
    expect([taken.length, open], `time ${time}`).toEqual(taken.length > 0 ? [2, 0] : [0, 3]);
  }
});

test("a clean set that saves is not lost to the repair of one that harms", async () => {
  const model = (has) => ({
    saving: has("cut") && (has("g:min") || has("g:type")) ? 0.15 : sum(has, { "g:type": 0.002 }),
    harm: has("cut") && has("g:type"),
  });
  expect((await searched(["cut", "g:min", "g:type"], model)).taken.sort()).toEqual(["cut", "g:min"]);
});

test("a slot's other kind does not displace a saving just because the first set harms", async () => {
  const model = (has) => ({ saving: sum(has, { "g:type": 0.015 }), harm: has("x") && has("g:type") });
  expect((await searched(["x", "g:min", "g:type"], model)).taken).toEqual(["g:type"]);
});

test.each([
  [
    "only a trap saves",
    ["t:1", "t:2", "t:3"],
    (has, trial) => ({ saving: sum(has, { "t:3": 0.03 }), harm: has("t:3") && trial === "stress" }),
  ],
  [
    "each value harms on the whole load",
    ["t:1", "t:2"],
    (has, trial) => ({
      saving: sum(has, { "t:1": 0.03, "t:2": 0.05 }),
      harm: (has("t:1") || has("t:2")) && trial === "load",
    }),
  ],
  [
    "today's first run was dear",
    ["t:1", "t:2"],
    (has, trial) => ({ saving: (has("t:1") || has("t:2")) && trial === "search" ? 0.012 : 0 }),
  ],
  [
    "a pair saves too little",
    ["a", "b"],
    (has) => ({ saving: has("a") && has("b") ? 0.004 : sum(has, { a: -0.006, b: -0.002 }) }),
  ],
])("nothing stays open where %s", async (_, ids, model) => {
  expect((await searched(ids, model)).open).toBe(0);
});
