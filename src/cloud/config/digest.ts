import { digestOf } from "../../base/digest.js";
import type { Input } from "./documents.js";

/** Real nodes change all the time, so as templates they are left out. */
export function digestOfInput({ config, settings, templates }: Input): string {
  return digestOf([
    config.value,
    settings.readNodesFrom === "cluster" ? [] : templates.map(({ value }) => value),
  ]);
}
