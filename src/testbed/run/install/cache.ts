import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import which from "which";
import { cacheDirectory } from "../../../base/directories.js";
import { messageOf } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";

export interface InstallContext {
  progress: Progress;
  signal?: AbortSignal;
}

/** One way to get a program. It fills `prefix/bin`. */
export interface InstallSource {
  name: string;
  install(prefix: string): Promise<void>;
}

export function onPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
}

export const cachedFile = (entry: string, name: string): string => join(cacheDirectory(), entry, "bin", name);

const abandonedAfterMs = 86_400_000;

/** A directory on the cache's file system that is gone afterwards. Those of killed commands are swept up here. */
export async function withScratch<Result>(use: (directory: string) => Promise<Result>): Promise<Result> {
  await mkdir(cacheDirectory(), { recursive: true });
  for (const name of await readdir(cacheDirectory())) {
    const path = join(cacheDirectory(), name);
    const stats = name.startsWith("partial-") && (await stat(path).catch(() => undefined));
    if (stats && Date.now() - stats.mtimeMs > abandonedAfterMs)
      await rm(path, { recursive: true, force: true });
  }
  const directory = await mkdtemp(join(cacheDirectory(), "partial-"));
  return use(directory).finally(() => rm(directory, { recursive: true, force: true }));
}

/** Installs beside the cache entry and renames, so that an interrupted or concurrent install leaves nothing broken. */
export async function installOnce(
  entry: string,
  name: string,
  install: InstallSource["install"],
): Promise<string> {
  const file = cachedFile(entry, name);
  if (existsSync(file)) return file;
  await withScratch(async (scratch) => {
    await install(join(scratch, entry));
    await rename(join(scratch, entry), join(cacheDirectory(), entry)).catch((error: unknown) => {
      if (!existsSync(file)) throw error;
    });
  });
  return file;
}

export async function binIn(prefix: string): Promise<string> {
  await mkdir(join(prefix, "bin"), { recursive: true });
  return join(prefix, "bin");
}

/** Tries each source in turn. The error is one line that lists them all, and ends with `fix`. */
export async function installFromFirst(
  { entry, name, fix }: { entry: string; name: string; fix: string },
  sources: InstallSource[],
  { signal }: InstallContext,
): Promise<string> {
  const tried: string[] = [];
  for (const source of sources) {
    try {
      return await installOnce(entry, name, (prefix) => source.install(prefix));
    } catch (error) {
      signal?.throwIfAborted();
      tried.push(`${source.name} (${messageOf(error)})`);
    }
  }
  throw new Error(`cannot get ${entry}. Tried ${tried.join(", then ")}. ${fix}`);
}
