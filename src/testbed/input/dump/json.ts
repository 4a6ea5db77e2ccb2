import { JSONParser } from "@streamparser/json";
import { InputError } from "../../../base/errors.js";
import type { Fields } from "../../../base/yaml.js";
import { dumpLimits, objectTooLarge } from "./limits.js";
import { snapshotParts } from "./objects.js";
import type { Collector, Parser } from "./objects.js";

/** Any number of JSON values, one after another. Each item of a list is let go once it is collected. */
export function createJsonParser(collector: Collector, refuse: (problem: string) => never): Parser {
  const paths = ["$", "$.*", ...["items", ...snapshotParts].map((key) => `$.${key}.*`)];
  const parser = new JSONParser({ paths, separator: "" });
  let [heldBytes, isLineStart] = [0, true];
  parser.onValue = ({ value, key, parent, stack }) => {
    const [, root] = stack;
    if (!parent) collector.end(value);
    else if (root && root.key !== "items") collector.part(String(root.key), String(key), value);
    else if (Array.isArray(parent)) collector.item(value, (root?.value as Fields | undefined)?.kind);
    else return;
    if (Array.isArray(parent)) parent.pop();
    else if (parent) delete parent[String(key)];
    heldBytes = 0;
  };
  function parsing(step: () => void, problem: string): void {
    try {
      step();
    } catch (error) {
      // The parser's own message quotes the text, which may be secret.
      throw error instanceof InputError ? error : refuse(problem);
    }
  }
  return {
    write(written) {
      // Indentation is most of what kubectl writes.
      const text = isLineStart ? written.trimStart() : written;
      const isComment = isLineStart && text.startsWith("#");
      isLineStart = written.endsWith("\n");
      if ((heldBytes += text.length) > dumpLimits.objectBytes) refuse(objectTooLarge);
      if (!isComment)
        parsing(
          () => parser.write(text),
          "not valid JSON. Save it again with kubectl, and keep its stderr out of the file.",
        );
    },
    end: () =>
      parsing(() => parser.isEnded || parser.end(), "the JSON is cut short. Save it again with kubectl."),
  };
}
