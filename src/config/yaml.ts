import { Composer, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { CST, Tags } from "yaml";
import { InputError, messageOf } from "../errors.js";
import { limits } from "./limits.js";

/** Text, and what to call it in messages. */
export interface Source {
  name: string;
  text: string;
}

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// Where Kubernetes or we expect text, an unquoted scalar keeps its spelling: 1.10 is not 1.1, nor `no` false.
const textPaths = new RegExp(
  "(^|\\n)(" +
    "(labels|annotations|matchLabels|nodeSelector|capacity|allocatable|nodeInfo|flags)\\n[^\\n]*|" +
    "(taints|tolerations|env|conditions)\\n-\\n(key|value|status)|" +
    "(partitions|zones|groups|availableGPUTypes|args|command|values)\\n-|" +
    "autoscaler\\nversion|name|namespace|group|workload|delete)$",
);

const noBreakSpace = "has a no-break space, as text copied from a web page does. Retype the line's spaces.";

// Kubernetes reads YAML 1.1, but without dates and base-60 numbers.
function withoutTimes(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag === "string" || (tag.format !== "TIME" && !tag.tag.endsWith("timestamp")),
  );
}

/** Every non-empty document in a YAML or JSON text. */
export function parseDocuments({ name, text: written }: Source): unknown[] {
  // YAML takes a lone CR as a line break; the library does not.
  const text = written.replace(/\r(?!\n)/g, "\n");
  const lines = new LineCounter();
  const refuse = (problem: string, offset?: number): never => {
    throw new InputError(
      `${name}${offset === undefined ? "" : `, line ${lines.linePos(offset).line}`}: ${problem}`,
    );
  };
  if (Buffer.byteLength(text) > limits.fileBytes) {
    refuse(
      `larger than the limit of ${limits.fileBytes / 2 ** 20} MiB. Keep one template per group, or split it.`,
    );
  }
  if (text.includes("\0")) refuse("is not UTF-8 text (it may be UTF-16). Save it as UTF-8.");
  const tooDeep = `nested deeper than the limit of ${limits.nesting} levels. Flatten it.`;
  const tooMany = `holds more than the limit of ${limits.yamlTokens} YAML tokens or expanded values. Shorten it.`;

  // Counting first refuses an oversized text before any tree is built.
  let tokenCount = 0;
  for (const _ of new Lexer().lex(text)) if (++tokenCount > limits.yamlTokens) refuse(tooMany);

  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > limits.nesting + 2) refuse(tooDeep, parser.offset);
    }
    yield* parser.end();
  }

  function keepSpelling(node: unknown, path: string[]): void {
    if (isScalar(node)) {
      const isTyped = typeof node.value === "number" || typeof node.value === "boolean";
      if (isTyped && textPaths.test(path.slice(-3).join("\n"))) node.value = node.source;
    } else if (isSeq(node)) {
      for (const item of node.items) keepSpelling(item, [...path, "-"]);
    } else if (isMap(node)) {
      const seen = new Map<string, unknown>();
      for (const { key, value } of node.items) {
        if (!isScalar(key))
          return refuse("a key is not plain text. Is a {{ placeholder }} unrendered?", node.range?.[0]);
        const field = String(key.source);
        if (field.includes("\u00a0") && key.type === "PLAIN") refuse(noBreakSpace, key.range?.[0]);
        const isMerge = typeof key.value === "symbol";
        if (!isMerge) key.value = field;
        const content = isScalar(value) ? value.source : value;
        if (!isMerge && seen.has(field) && seen.get(field) !== content) {
          refuse(`"${field}" is set twice. Remove one, or put --- between documents.`, key.range?.[0]);
        }
        seen.set(field, content);
        keepSpelling(value, isMerge ? path : [...path, field]);
      }
    }
  }

  // Aliases share objects, so a short text can stand for a huge or endless value.
  let valueCount = 0;
  function measure(value: unknown, depth: number): void {
    valueCount += typeof value === "string" ? 1 + (value.length >> 5) : 1;
    if (valueCount > limits.yamlTokens) refuse(tooMany);
    if (depth > limits.nesting) refuse(tooDeep);
    if (typeof value === "object" && value)
      for (const child of Object.values(value)) measure(child, depth + 1);
  }

  // The library's own duplicate check takes quadratic time.
  const composer = new Composer({
    version: "1.1",
    customTags: withoutTimes,
    uniqueKeys: false,
    logLevel: "silent",
  });
  const documents: unknown[] = [];
  for (const document of composer.compose(tokens())) {
    const [error] = document.errors;
    if (error) {
      const line = text.split("\n")[lines.linePos(error.pos[0]).line - 1];
      if (line?.includes("\u00a0")) refuse(`not valid YAML: ${noBreakSpace}`, error.pos[0]);
      refuse(`not valid YAML: ${error.message}. Check the indentation and quoting there.`, error.pos[0]);
    }
    keepSpelling(document.contents, []);
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: limits.aliases });
    } catch (cause) {
      refuse(
        `${messageOf(cause)}. An alias must follow its anchor and expand at most ${limits.aliases} times.`,
      );
    }
    measure(value, 0);
    if (value !== null) documents.push(value);
  }
  return documents;
}

/** Replaces Kubernetes lists and plain arrays by their items. */
export function flattenLists(documents: unknown[]): unknown[] {
  return documents.flatMap((document) => {
    if (Array.isArray(document)) return flattenLists(document);
    const isList = isFields(document) && ("items" in document || String(document.kind).endsWith("List"));
    if (isList) return flattenLists([document.items ?? []].flat());
    return document === null ? [] : [document];
  });
}
