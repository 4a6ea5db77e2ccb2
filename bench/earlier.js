import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { cacheDirectory } from "../dist/base/directories.js";

/** The release that start-up and the loop are compared with: the last that served every call through grpc-js. */
export const earlierCommit = "cb598eb";

/** Builds it once from this repository's history, and returns its program. A shallow clone has none. */
export async function earlierRelease() {
  const cwd = join(cacheDirectory(), `bench-${earlierCommit}`);
  const main = join(cwd, "dist/cli/main.js");
  if (existsSync(main)) return main;
  const git = execa({
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    reject: false,
    encoding: "buffer",
  });
  const archive = await git`git archive ${earlierCommit}`;
  if (archive.failed) return undefined;
  mkdirSync(cwd, { recursive: true });
  await execa({ cwd, input: archive.stdout })`tar x`;
  await execa({ cwd })`npm ci`;
  return main;
}
