import { existsSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cacheDirectory } from "../../../base/directories.js";
import { messageOf } from "../../../base/errors.js";
import { execa } from "../../../base/exec.js";
import { binIn, cachedFile, installOnce, withScratch } from "./cache.js";
import type { InstallContext } from "./cache.js";
import type { ImageName } from "./image-name.js";
import { requireLinux } from "./official-releases.js";
import { createRegistryClient } from "./registry-client.js";
import { unpackOne } from "./unpack.js";

const binaryName = "cluster-autoscaler";
const entryOf = (digest: string): string => `autoscaler-${digest.replace(/\W/g, "-")}`;

/** Holds a file per tag, with the digest that the tag last stood for. */
const tagDirectory = ({ host, repository }: Omit<ImageName, "reference">): string =>
  join(cacheDirectory(), "tags", encodeURIComponent(`${host}/${repository}`));

export function cachedTags(image: Omit<ImageName, "reference">): Promise<string[]> {
  return readdir(tagDirectory(image)).catch(() => []);
}

export async function cachedImage(image: ImageName): Promise<string | undefined> {
  const digest = await readFile(join(tagDirectory(image), image.reference), "utf8").catch(() => "");
  return [cachedFile(entryOf(digest), binaryName)].find(existsSync);
}

/** Takes the autoscaler's one file out of an image in a registry. */
export async function pullImage(image: ImageName, context: InstallContext): Promise<string> {
  requireLinux();
  const registry = createRegistryClient(image, context);
  const { digest, layers } = await registry.image(image.reference);
  const binary = await installOnce(entryOf(digest), binaryName, async (prefix) => {
    const target = join(await binIn(prefix), binaryName);
    const archive = join(dirname(prefix), "layer");
    // From the top, where the file is, so the base image is never downloaded.
    for (const layer of layers.toReversed()) {
      await registry.saveLayer(layer, archive);
      const outcome = await unpackOne(archive, binaryName, target).catch((cause: unknown) => {
        throw new Error(`layer ${layer} is refused: ${messageOf(cause)}`, { cause });
      });
      if (outcome === "found") return;
      if (outcome === "removed") break;
    }
    throw new Error(`the image has no file /${binaryName}`);
  });
  await withScratch(async (scratch) => {
    await writeFile(join(scratch, "tag"), digest);
    await mkdir(tagDirectory(image), { recursive: true });
    await rename(join(scratch, "tag"), join(tagDirectory(image), image.reference));
  });
  return binary;
}

/** The same through docker or podman, for an image that was built here or needs a login. No container is started. */
export async function copyFromEngine(
  engine: string,
  image: string,
  pull: "never" | "missing",
): Promise<string> {
  requireLinux();
  const run = async (...args: string[]): Promise<string> => {
    const { failed, stdout, stderr } = await execa(engine, args, { reject: false, stdin: "ignore" });
    if (failed) throw new Error(stderr.trim().split("\n").at(-1));
    return stdout.trim();
  };
  const container = await run("create", `--pull=${pull}`, `--entrypoint=/${binaryName}`, image);
  try {
    const id = await run("container", "inspect", "--format={{.Image}}", container);
    return await installOnce(entryOf(id), binaryName, async (prefix) => {
      const target = join(await binIn(prefix), binaryName);
      await run("cp", `${container}:/${binaryName}`, target);
      if (!(await lstat(target)).isFile()) throw new Error(`its /${binaryName} is not a file`);
    });
  } finally {
    await run("rm", container);
  }
}
