import { formatFigure } from "./figures.js";
import { escapeMarkup } from "./markup.js";
import { describeThreshold } from "./result.js";
import type { Result } from "./result.js";

/** One test case per step that ran, and one per threshold. */
export function junitXml({ name, startedAt, steps, thresholds, figures }: Result): string {
  const cases = [
    ...steps.map(({ title, seconds, error }, index) => ({
      title: `step ${index + 1}: ${title}`,
      seconds,
      failure: error,
    })),
    ...thresholds.map((threshold) => {
      const { figure, met } = threshold;
      const actual =
        figures[figure] === null ? "was not measured" : `is ${formatFigure(figure, figures[figure])}`;
      return {
        title: `${figure} is ${describeThreshold(threshold)}`,
        seconds: 0,
        failure: met ? undefined : `${figure} ${actual}`,
      };
    }),
  ];
  const suite = escapeMarkup(name);
  const failures = cases.filter(({ failure }) => failure).length;
  const lines = cases.map(({ title, seconds, failure }) => {
    const body = failure
      ? `<failure message="${escapeMarkup(failure.split("\n")[0] ?? "")}">${escapeMarkup(failure)}</failure>`
      : "";
    return `    <testcase classname="${suite}" name="${escapeMarkup(title)}" time="${seconds}">${body}</testcase>`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="${suite}" tests="${cases.length}" failures="${failures}" errors="0" time="${figures.duration}" timestamp="${startedAt}">
${lines.join("\n")}
  </testsuite>
</testsuites>
`;
}
