import { expect, test } from "vitest";
import { groupFacts, names, story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

/** So many nodes of each group, all at one price. Those of `guessed` have a guessed one. */
function mixOf(counts, guessed = ["spot", "large"]) {
  const run = story({ groups: ["spot", "large"].map((id) => groupFacts(id)) });
  run.emit(0, "guessed-prices", {
    offerings: guessed.map((group) => ({ group, place: "/", type: `${group}-type` })),
  });
  for (const [group, count] of Object.entries(counts))
    for (const name of names(group, count)) run.node(0, name, { group });
  return ended(run, 1000);
}
const gate = (base, variant, guessed?) =>
  merged(
    sweepOf(
      { base: [1, 2].map(() => mixOf(base, guessed)), variant: [1, 2].map(() => mixOf(variant, guessed)) },
      { limits: ["cost<=+5%"] },
    ),
  );

test.each([
  ["fewer of the same mix", { spot: 4, large: 4 }, { spot: 3, large: 3 }, undefined, "met"],
  ["more of the same mix", { spot: 4, large: 4 }, { spot: 6, large: 6 }, undefined, "missed"],
  ["fewer of another guessed type", { spot: 8 }, { large: 6 }, undefined, "inconclusive"],
  ["more of another guessed type", { spot: 6 }, { large: 8 }, undefined, "inconclusive"],
  ["fewer of another type, at known prices", { spot: 8 }, { large: 6 }, [], "met"],
])("a variant with %s", async (_, base, variant, guessed, verdict) => {
  expect((await gate(base, variant, guessed)).thresholds).toMatchObject([{ verdict }]);
});

test("every amount that rests on a guess is marked, in every file", async () => {
  const { read, variants } = await gate({ spot: 2 }, { spot: 1 });
  const run = "runs/variant-1-seed-1";
  const textOf = (name) =>
    read(name)
      .replace(/<(script|style)[^]*?<\/\1>/g, "")
      .replaceAll("\\", "");
  for (const name of ["summary.md", "report.html", `${run}/report.html`, `${run}/result.json`]) {
    expect(textOf(name)).toMatch(/~\$\d/);
    expect(textOf(name).match(/.{0,30}[^~]\$(?!0\b(?!\.))\d.{0,10}/g)).toBeNull();
  }
  expect(read("sweep.csv")).toMatch(/^base,cost,.*rests on a guessed price$/m);
  expect(variants[0].figures.cost.guessed).toEqual({ "spot-type": 2 });
  expect(JSON.parse(read(`${run}/result.json`)).guessed["groups.spot.cost"]).toEqual({ "spot-type": 2 });
});
