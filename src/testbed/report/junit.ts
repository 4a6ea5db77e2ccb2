import { formatFigure } from "../judge/figures/figures.js";
import { describeThreshold } from "../judge/gate/bounds.js";
import { pathOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { escapeMarkup } from "./markup.js";

export interface TestCase {
  title: string;
  seconds?: number;
  failure?: string;
}

export function suiteXml(name: string, startedAt: string, cases: TestCase[]): string {
  const suite = escapeMarkup(name);
  const failures = cases.filter(({ failure }) => failure).length;
  const time = cases.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
  const lines = cases.map(({ title, seconds = 0, failure }) => {
    const body = failure
      ? `<failure message="${escapeMarkup(failure.split("\n")[0] ?? "")}">${escapeMarkup(failure)}</failure>`
      : "";
    return `    <testcase classname="${suite}" name="${escapeMarkup(title)}" time="${seconds.toFixed(3)}">${body}</testcase>`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="${suite}" tests="${cases.length}" failures="${failures}" errors="0" time="${time.toFixed(3)}" timestamp="${escapeMarkup(startedAt)}">
${lines.join("\n")}
  </testsuite>
</testsuites>
`;
}

/** One test case per step that ran, and one per threshold. */
export function junitXml({ name, startedAt, steps, thresholds, unmeasured }: Result): string {
  return suiteXml(name, startedAt, [
    ...steps.map(({ title, seconds, error }, index) => ({
      title: `step ${index + 1}: ${title}`,
      seconds,
      failure: error,
    })),
    ...thresholds.map((threshold) => {
      const { scope, figure, met, value, trusted } = threshold;
      const path = pathOf(scope, figure);
      const actual =
        typeof value === "number"
          ? `is ${formatFigure(figure, value)}`
          : `was not measured: ${unmeasured[path]}`;
      return {
        title: `${path} is ${describeThreshold(threshold)}${trusted === false ? " (untrusted)" : ""}`,
        failure: met ? undefined : `${path} ${actual}`,
      };
    }),
  ]);
}
