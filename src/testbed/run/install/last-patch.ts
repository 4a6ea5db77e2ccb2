import { lastKnownPatch } from "../../../autoscaler/releases.js";
import { compareVersions, minorOf } from "../../../base/versions.js";
import type { InstallContext } from "./cache.js";
import { HttpError } from "./download.js";
import { officialImage } from "./image-name.js";
import { cachedTags } from "./image.js";
import { createRegistryClient } from "./registry-client.js";

function newestOf(tags: string[], minor: string): string | undefined {
  const versions = tags
    .filter((tag) => /^v\d+\.\d+\.\d+$/.test(tag) && minorOf(tag) === minor)
    .map((tag) => tag.slice(1));
  return versions.sort(compareVersions).at(-1);
}

const patchOf = (version: string): number => Number(version.split(".")[2]);

/** A mirror may list no tags, or only those that it has cached. So it is also asked for each patch from `known` down. */
async function newestInRegistry(known: string, context: InstallContext): Promise<string | undefined> {
  const [registry, minor] = [createRegistryClient(officialImage, context), minorOf(known)];
  const tags = await registry.tags().catch((error: unknown) => {
    if (error instanceof HttpError) return [];
    throw error;
  });
  const listed = newestOf(tags, minor);
  for (let patch = patchOf(known); patch > (listed ? patchOf(listed) : -1); patch--) {
    try {
      await registry.image(`v${minor}.${patch}`);
      return `${minor}.${patch}`;
    } catch (error) {
      if (!(error instanceof HttpError) || error.status !== 404) throw error;
    }
  }
  return listed;
}

/** The newest patch that is cached or else in the registry. An image can come later than its release, so that may be an older one. */
export async function lastPatchOf(minor: string, context: InstallContext): Promise<string> {
  const known = lastKnownPatch(minor);
  const floor = known ?? `${minor}.1`;
  const isRecent = (version: string): boolean => compareVersions(version, floor) >= 0;
  const cached = newestOf(await cachedTags(officialImage), minor);
  if (cached && isRecent(cached)) return cached;
  const found = await newestInRegistry(floor, context).catch((error: unknown) => {
    if (cached && known && !context.signal?.aborted) return cached;
    throw error;
  });
  if (found && isRecent(found)) return found;
  if (!found) return floor;
  const risk = found.endsWith(".0") ? " A .0 release has known faults." : "";
  context.progress(`warning: the image of autoscaler ${floor} is not to be had, so ${found} is used.${risk}`);
  return found;
}
