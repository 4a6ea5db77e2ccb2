import { describeExplanation } from "../../src/testbed/judge/explain/explanation.js";
import { explainSubject } from "../../src/testbed/judge/explain/subject.js";

export const text = ({ history }, subject?) =>
  explainSubject(history, subject).map(describeExplanation).join("\n");

/** Returns the codes of the inferred reasons, with " for good" after those that last. */
export const inferred = ({ history }, subject) =>
  explainSubject(history, subject)[0].reasons.flatMap(({ by, code, isLasting }) =>
    by === "inference" ? code + (isLasting ? " for good" : "") : [],
  );
