import { formatTime, hoursPerMonth } from "../../base/wording.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeGuesses, remarksOn } from "../judge/figures/format.js";
import type { DifferenceOf } from "../judge/gate/choice.js";
import { cutsIn } from "../judge/gate/cuts.js";
import { loopPartsOver } from "../judge/gate/loop-parts.js";
import { differenceOf, pairUp } from "../judge/gate/pairing.js";
import type { Difference } from "../judge/gate/standing.js";
import { differInLength } from "../judge/gate/spans.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import {
  describeFailure,
  describeTrouble,
  describeUnmet,
  describeUnproven,
  doubtsOf,
} from "../judge/result/outcome.js";
import { describeErrors } from "../judge/result/trouble-words.js";
import { monthOf } from "../judge/result/month.js";
import { guessedTypesOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { areTwoBuilds, pairsOf } from "./comparison.js";
import type { Gate } from "./comparison.js";
import { differencesOf } from "./differences.js";
import { figureTables } from "./figure-tables.js";
import { comparedPartsTable } from "./loop-tables.js";
import { describeLoopChange } from "./loop-words.js";
import { describeMeasured } from "./run-story.js";
import type { Story } from "./story.js";
import { changeCell, figureCell, thresholdsTable } from "./table.js";
import type { Table } from "./table.js";
import { describeCostChange, describePodsPrice } from "./trade-off.js";

export const singleRuns =
  "These are two single runs, so a difference may be luck. A sweep repeats them and gives an interval.";

function describeCosts(changeIn: DifferenceOf, isDoubted: (name: FigureName) => boolean): string {
  const change = describeCostChange(changeIn, (name) => !isDoubted(name));
  return change ? `Against A, B ${change}.` : "The costs cannot be compared, as one was not measured.";
}

function loopsCompared(a: Result, b: Result, changeIn: DifferenceOf): Pick<Story, "verdict" | "tables"> {
  const pairOf = pairsOf(a, b);
  const baseline = { ...a, label: "A", loopParts: loopPartsOver([a.loopParts], [], 1) };
  const own = { ...b, label: "B", loopParts: loopPartsOver([b.loopParts], [[a.loopParts, b.loopParts]], 1) };
  return {
    verdict: describeLoopChange({
      baseline,
      own,
      differenceOf: changeIn,
      doubtOn: (name) => pairOf(name).flatMap(({ doubts }) => doubts)[0],
      whyUnseen: (name) => pairOf(name).find((figure) => figure.kind === "unseen")?.reason,
    }),
    tables: [comparedPartsTable([baseline, own])],
  };
}

/** `places` say where each run came from. */
export function comparisonStory(
  a: Result,
  b: Result,
  { thresholds, unproven, judgesLoops }: Gate,
  places: [string, string],
): Story {
  const sides = Object.entries({ A: a, B: b });
  const pairOf = pairsOf(a, b);
  const failures = sides.flatMap(([side, result]) =>
    result.outcome === "failed"
      ? `${side} failed, so the runs are not compared. ${describeFailure(result) ?? ""}`.trim()
      : [],
  );
  const changeIn = (name: FigureName): Difference | null =>
    failures.length > 0 ? null : differenceOf(name, pairUp([pairOf(name)], 1));
  const isDoubted = (name: FigureName): boolean => pairOf(name).some(({ doubts }) => doubts.length > 0);
  const [shorter = 0, longer = 0] = [a, b].map(({ figures }) => figures.duration ?? 0).sort((x, y) => x - y);
  const differences = differencesOf(a, b);
  const nameOf = ({ name, variant }: Result): string =>
    variant === undefined ? name : `${name}, ${variant}`;
  const names =
    nameOf(a) === nameOf(b) && differences.headline ? nameOf(a) : `${nameOf(a)} (A) and ${nameOf(b)} (B)`;
  const isOfLoops =
    failures.length === 0 && (judgesLoops || areTwoBuilds(a, b) || (a.measuresLoops && b.measuresLoops));
  const loops = isOfLoops ? loopsCompared(a, b, changeIn) : undefined;
  const [figures, ...others] = figureTables(
    ["A", "B", "B - A", "Relative", "Remarks"],
    pairOf,
    (name) => [
      ...pairOf(name).map((figure) => figureCell(name, figure)),
      changeCell(name, changeIn(name), false),
      changeCell(name, changeIn(name), true),
      { text: [...new Set(pairOf(name).flatMap(remarksOn))].join("; "), isBad: isDoubted(name) },
    ],
    loops?.tables,
  );
  const guessedTypes = [...new Set([a, b].flatMap(guessedTypesOf))];
  const isMissed = thresholds.some(({ verdict }) => verdict === "missed");
  return {
    title: differences.headline ? `${names}: ${differences.headline}` : names,
    outcome: describeOutcome({
      outcome: failures.length > 0 ? "failed" : isMissed ? "missed" : "passed",
      thresholds,
      unproven,
    }),
    verdict:
      failures.length > 0
        ? failures
        : [
            ...(loops?.verdict ?? []),
            ...describeUnmet(thresholds),
            ...describeUnproven(unproven),
            describeCosts(changeIn, isDoubted),
            ...sides.flatMap(([side, result]) => {
              const month = monthOf(result);
              return "whyNone" in month ? `No cost per month is given for ${side}, as ${month.whyNone}.` : [];
            }),
            describePodsPrice(changeIn, cutsIn([[a, b]], 1)),
            ...sides.flatMap(([side, result]) =>
              describeTrouble(result)
                .slice(0, 1)
                .map((text) => `Of ${side}'s own thresholds: ${text}`),
            ),
            singleRuns,
          ],
    cautions: [
      ...differences.cautions,
      ...(guessedTypes.length > 0 ? [describeGuesses(guessedTypes)] : []),
      ...sides.flatMap(([side, result]) => {
        const doubts = result.outcome === "failed" ? undefined : doubtsOf(result);
        return [...describeErrors(result), ...(doubts ? [doubts.note] : [])].map(
          (text) => `In ${side}: ${text}`,
        );
      }),
      ...(failures.length === 0 && differInLength(shorter, longer)
        ? [
            `One run measured ${formatTime(shorter)} and the other ${formatTime(longer)}, so what adds up over time is untrusted. A sweep compares over a common span.`,
          ]
        : []),
    ],
    sentences: [
      `A is the run "${places[0]}", and measured ${describeMeasured(a)}. B is the run "${places[1]}", and measured ${describeMeasured(b)}. A month is ${hoursPerMonth} hours, at the scenario's prices.`,
      ...differences.sentences,
    ],
    tables: [
      thresholdsTable(thresholds),
      ...others.filter(({ isFolded }) => !isFolded),
      figures as Table,
      ...others.filter(({ isFolded }) => isFolded),
      ...differences.tables,
    ],
  };
}
