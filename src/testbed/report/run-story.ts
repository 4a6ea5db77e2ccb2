import { formatTime } from "../../base/wording.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import { describeTrouble, doubtsOf, verdictsOf } from "../judge/result/outcome.js";
import { measuredSpanOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { runFigureTables } from "./figure-tables.js";
import { spendingTable } from "./money-tables.js";
import type { Story } from "./story.js";
import { thresholdsTable } from "./table.js";

/** As "from 5 min to 30 min". */
export function describeMeasured(result: Result): string {
  const span = measuredSpanOf(result);
  return span ? `from ${formatTime(span.from)} to ${formatTime(span.to)}` : "nothing";
}

export function runStory(result: Result): Story {
  const [verdict, doubts] = [describeTrouble(result), doubtsOf(result)];
  const cautions = doubts ? [doubts.note] : [];
  return {
    title: result.name,
    outcome: describeOutcome(result),
    verdict,
    cautions,
    sentences: result.summary.filter((text) => ![...verdict, ...cautions].includes(text)),
    tables: [thresholdsTable(verdictsOf(result)), spendingTable(result), ...runFigureTables(result)],
  };
}
