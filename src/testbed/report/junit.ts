import { sumOf } from "../../base/sum.js";
import { isSeen } from "../judge/figures/figure.js";
import { describeFigure, remarksOn } from "../judge/figures/format.js";
import { pathOf } from "../judge/figures/scope.js";
import { titleOfBounds } from "../judge/gate/bounds.js";
import { failsGate } from "../judge/gate/verdict.js";
import type { Unproven, Verdict } from "../judge/gate/verdict.js";
import type { Result } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";
import { lines, markup } from "./markup.js";

export interface TestCase {
  title: string;
  seconds?: number;
  failure?: string;
  skipped?: string;
}

/** An inconclusive threshold that does not fail the gate is skipped, and never a pass. */
export function thresholdCase(threshold: Omit<Verdict, "label">, isStrict: boolean): TestCase {
  const { title, verdict, trusted, detail } = threshold;
  const text = verdict === "inconclusive" ? `inconclusive: ${detail}` : detail;
  return {
    title: title + (trusted ? "" : " (untrusted)"),
    ...(failsGate(threshold, isStrict) ? { failure: text } : verdict !== "met" && { skipped: text }),
  };
}

export const unprovenCase = ({ claim, reason }: Unproven, isStrict: boolean): TestCase => ({
  title: claim,
  [isStrict ? "failure" : "skipped"]: `inconclusive: ${reason}`,
});

export function suiteXml(name: string, startedAt: string, cases: TestCase[]): string {
  const failures = cases.filter(({ failure }) => failure).length;
  const time = sumOf(cases, ({ seconds = 0 }) => seconds);
  const elements = cases.map(({ title, seconds = 0, failure, skipped }) => {
    const body = failure
      ? markup`<failure message="${failure.split("\n")[0]}">${failure}</failure>`
      : skipped && markup`<skipped message="${skipped}"/>`;
    return markup`    <testcase classname="${name}" name="${title}" time="${seconds.toFixed(3)}">${body}</testcase>`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="${name}" tests="${cases.length}" failures="${failures}" errors="0" time="${time.toFixed(3)}" timestamp="${startedAt}">
${lines(elements)}
  </testsuite>
</testsuites>
`.toString();
}

/** Each step that ran is a test case, and so is each threshold. */
export function junitXml(result: Result): string {
  const { name, startedAt, steps, thresholds } = result;
  const figureAt = figuresIn(result);
  return suiteXml(name, startedAt, [
    ...steps.map(({ title, seconds, error }, index) => ({
      title: `step ${index + 1}: ${title}`,
      seconds,
      failure: error,
    })),
    ...thresholds.map((threshold) => {
      const path = pathOf(threshold.scope, threshold.figure);
      const figure = figureAt(threshold.figure, threshold.scope);
      const detail = isSeen(figure)
        ? [`${path} is ${describeFigure(threshold.figure, figure)}`, ...remarksOn(figure)].join("; ")
        : `${path} was not measured: ${figure.reason}`;
      return thresholdCase({ ...threshold, title: titleOfBounds(threshold), detail }, result.strict);
    }),
    ...result.unproven.map((each) => unprovenCase(each, result.strict)),
  ]);
}
