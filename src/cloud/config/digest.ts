import { createHash } from "node:crypto";
import type { Input } from "./documents.js";

export function digestOf(document: unknown): string {
  return createHash("sha256").update(JSON.stringify(document)).digest("hex").slice(0, 16);
}

/** Real nodes change all the time, so as templates they are left out. */
export function digestOfInput({ config, settings, templates }: Input): string {
  return digestOf([
    config.value,
    settings.readNodesFrom === "cluster" ? [] : templates.map(({ value }) => value),
  ]);
}
