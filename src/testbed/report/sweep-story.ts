import { figuresShownIn } from "../judge/figures/figures.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import type { SweepResult } from "../sweep/sweep-result.js";
import { comparedPartsTable, loopTitle } from "./loop-tables.js";
import { loopFigures } from "./loop-words.js";
import type { Story } from "./story.js";
import { describeVariantChanges, sweepPriceCautions } from "./sweep-changes.js";
import { conclusionOf } from "./sweep-conclusion.js";
import {
  changesTable,
  describeSweep,
  isInTrouble,
  meansTable,
  runsTable,
  sweepThresholdsTable,
  variantsTable,
} from "./sweep-tables.js";
import type { Table } from "./table.js";

const loopTables = (result: SweepResult): Table[] =>
  result.measuresLoops
    ? [{ ...meansTable(result, loopTitle, loopFigures), id: "loop" }, comparedPartsTable(result.variants)]
    : [];

export const sweepStory = (result: SweepResult): Story => ({
  title: result.name,
  // Files that come to the same settings have passed, though no threshold was checked.
  outcome: result.runs.length === 0 ? result.outcome : describeOutcome(result),
  verdict: conclusionOf(result),
  cautions: [
    ...result.notes,
    ...sweepPriceCautions(result),
    ...(result.values?.warnings ?? []).map((text) => `Warning: ${text}`),
  ],
  sentences: [describeSweep(result), ...describeVariantChanges(result)],
  tables: [
    changesTable(result),
    ...loopTables(result),
    variantsTable(result),
    sweepThresholdsTable(result),
    runsTable(result, "Runs that failed, are missing or may be wrong", result.runs.filter(isInTrouble)),
    { ...meansTable(result, "Main figures", figuresShownIn("sweep")), id: "figures" },
  ],
});
