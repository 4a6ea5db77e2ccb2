import { createHash } from "node:crypto";

export function digestOf(document: unknown): string {
  return createHash("sha256").update(JSON.stringify(document)).digest("hex").slice(0, 16);
}
