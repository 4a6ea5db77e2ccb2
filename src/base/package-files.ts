import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The absolute path of a file that ships with the package. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string }).version;
}
