import { decisionRules } from "./decision-rules.js";
import type { LogFields, LogRecord } from "./log-record.js";
import { noteRules } from "./note-rules.js";
import type { Channel, Said } from "./said.js";

type Statement = Omit<LogRecord, "wallMs">;

const rules = [...decisionRules, ...noteRules];
const longestQuote = 500;
/** Some releases do not count a failed scale-up among their errors, so only the main loop's own report tells of it. */
const mainLoopFile = "static_autoscaler.go";
const survivedByLoop =
  /pod .*annotation|NotStarted node|Debugging Snapshot|not cleaning up taints|StatusProcessor|unneeded node groups|a nodegroup for node/;
/** The main loop logs this as a mere warning, and goes on without the pods. */
const losesPods = /^Failed to process unschedulable pods/;

/** The log has two keys for a node, and two for a group. */
export const withPlainKeys = (fields: LogFields): LogFields => ({
  node: fields.nodeName,
  group: fields.nodeGroupId ?? fields.nodeGroupName,
  ...fields,
});

/** Reads alike in both forms of the log. The id of the loop is left out, as it makes every line unique. */
function quote({ message, fields: { err, iterationId: _loop, ...rest } }: Statement): string {
  const others = Object.entries(rest).map(([key, value]) => `${key}=${value}`);
  const text = `${message}${err ? `: ${err}` : ""}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
  return text.replace(/\s+/g, " ").trim();
}

function byRules(
  message: string,
  fields: LogFields,
  source: { channel: Channel; subject?: string },
): Said[] | undefined {
  for (const rule of rules)
    for (const form of rule.forms) {
      const match = form.exec(message);
      if (!match) continue;
      const found = Object.entries(match.groups ?? {}).filter(([, value]) => value !== undefined);
      const said = rule.read({ ...withPlainKeys(fields), ...Object.fromEntries(found) }, source);
      if (said) return [said].flat();
    }
  return undefined;
}

/** What one statement of the autoscaler's tells. An error that no rule knows is still an error. */
export function understand(statement: Statement, channel: Channel, subject?: string): Said[] {
  const { message, fields, isError, file } = statement;
  const known = byRules(message, fields, { channel, subject });
  const isOfMainLoop = file === mainLoopFile;
  // The main loop has failures below the level of an error too.
  if (known || !(isError || (isOfMainLoop && /^(Failed|Error) /.test(message)))) return known ?? [];
  const text = quote(statement);
  const shortened = text.length > longestQuote ? `${text.slice(0, longestQuote)}...` : text;
  const error: Said = {
    type: "autoscaler-error",
    message: subject ? `${subject}: ${shortened}` : shortened,
    failsLoop: isOfMainLoop && (isError ? !survivedByLoop.test(message) : losesPods.test(message)),
  };
  // A structured error has in two parts what the older log has in one sentence.
  return byRules(text, fields, { channel, subject }) ?? [error];
}

/** The same for errors that differ only in numbers, times, and the generated ends of the names of nodes and pods. */
export const gistOf = (message: string): string =>
  message.replace(
    /-[a-z\d]{5}(-min)?-\d+\b|(?<=\/[\w.-]+|-upcoming)-\d+\b|-\d{6,}\b|-[bcdfghj-np-tv-xz\d]{5,10}\b|(?<![\w-])\d[\w.:-]*/g,
    "#",
  );
