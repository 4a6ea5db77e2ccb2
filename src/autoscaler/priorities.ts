import { RE2JS } from "re2js";
import { InputError, messageOf } from "../base/errors.js";
import type { Priorities, WrittenPriorities } from "./clues.js";

/** Whether a pattern of the priority expander's, in Go's syntax, matches some part of a group's id. */
export const matcherOf = (pattern: string): ((id: string) => boolean) => {
  const expression = RE2JS.compile(pattern);
  return (id) => expression.matcher(id).find();
};

/** Why the autoscaler would reject these priorities, which it does for all of them at once. */
function faultIn(priorities: WrittenPriorities): string | undefined {
  if (typeof priorities === "string") return priorities;
  for (const [priority, patterns] of Object.entries(priorities)) {
    if (!/^[-+]?\d+$/.test(priority)) return `"${priority}" is no whole number; write one as the priority`;
    for (const pattern of patterns)
      try {
        matcherOf(pattern);
      } catch (error) {
        const cause = messageOf(error).replace("error parsing regexp: ", "");
        return `${priority}: "${pattern}" is no regular expression in Go's syntax (${cause}); write .* for any text, and use no lookaround`;
      }
  }
  return undefined;
}

export const areAccepted = (priorities: WrittenPriorities): priorities is Priorities => !faultIn(priorities);

/** `where` names the source and the field. */
export function checkPriorities(
  priorities: WrittenPriorities | undefined,
  where: string,
): asserts priorities is Priorities | undefined {
  const fault = priorities && faultIn(priorities);
  if (fault)
    throw new InputError(`${where}: ${fault}. As it is, the autoscaler would ignore every priority.`);
}
