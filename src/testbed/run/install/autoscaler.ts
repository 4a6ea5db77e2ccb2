import { statSync } from "node:fs";
import { resolve } from "node:path";
import { autoscalerReleases } from "../../../autoscaler/releases.js";
import { InputError, messageOf } from "../../../base/errors.js";
import { minorOf, versionPattern } from "../../../base/versions.js";
import { onPath } from "./cache.js";
import type { InstallContext } from "./cache.js";
import { HttpError, isOffline } from "./download.js";
import { officialImage, parseImageName } from "./image-name.js";
import { cachedImage, copyFromEngine, pullImage } from "./image.js";
import { lastPatchOf } from "./last-patch.js";

/** A binary, with the release or image that it came from. */
export interface Autoscaler {
  binary: string;
  version?: string;
  image?: string;
}

const howToSupplyAutoscaler =
  "Pass --autoscaler PATH for a binary of your own, or --autoscaler auto for the one in CLUSTER_AUTOSCALER.";

export function executableAt(path: string, source: string): Autoscaler {
  const binary = onPath(resolve(path), path);
  if (binary) return { binary: resolve(binary) };
  const others = source === "--autoscaler" ? ", or write a version such as 1.35, or auto" : "";
  throw new InputError(
    `${source}: ${path} is not an executable file. Check the path and its permissions${others}.`,
  );
}

/** The one in CLUSTER_AUTOSCALER or on PATH. */
export function findAutoscaler(): Autoscaler | undefined {
  const named = process.env.CLUSTER_AUTOSCALER;
  if (named) return executableAt(named, "CLUSTER_AUTOSCALER");
  const binary = onPath("cluster-autoscaler");
  return binary ? { binary: resolve(binary) } : undefined;
}

export function kindOfChoice(choice: string): "path" | "version" | "auto" {
  if (statSync(choice, { throwIfNoEntry: false })?.isFile()) return "path";
  return choice === "auto" ? "auto" : versionPattern.test(choice) ? "version" : "path";
}

/** An official release, such as 1.35 or v1.35.2. */
export async function installRelease(wanted: string, context: InstallContext): Promise<Autoscaler> {
  let version = wanted.replace(/^v/, "");
  try {
    if (version === minorOf(version)) version = await lastPatchOf(version, context);
    const image = { ...officialImage, reference: `v${version}` };
    return { binary: (await cachedImage(image)) ?? (await pullImage(image, context)), version };
  } catch (cause) {
    context.signal?.throwIfAborted();
    if (cause instanceof HttpError && cause.status === 404 && cause.message.includes("/manifests/v")) {
      throw new InputError(
        `there is no autoscaler ${version} (${cause.message}). The known releases are ${autoscalerReleases.join(", ")}.`,
        { cause },
      );
    }
    throw new Error(`cannot get autoscaler ${version}: ${messageOf(cause)}. ${howToSupplyAutoscaler}`, {
      cause,
    });
  }
}

/** Any image. Its tag may have moved, so the cache is only the last resort. */
export async function installImage(image: string, context: InstallContext): Promise<Autoscaler> {
  const name = parseImageName(image);
  // Both are asked, since a client may have no engine behind it, and each engine has its own images and logins.
  const engines = ["docker", "podman"].filter((engine) => onPath(engine));
  type Way = [name: string, attempt: () => Promise<string>];
  const throughEngines = (what: string, pull: "never" | "missing"): Way[] =>
    engines.map((engine) => [`${engine}${what}`, () => copyFromEngine(engine, image, pull)]);
  const ways: Way[] = [
    ...throughEngines("'s own images", "never"),
    ["its registry", () => pullImage(name, context)],
    ...(isOffline() ? [] : throughEngines(" pull", "missing")),
  ];
  const tried: string[] = [];
  for (const [way, attempt] of ways) {
    try {
      return { binary: await attempt(), image };
    } catch (error) {
      context.signal?.throwIfAborted();
      tried.push(`${way} (${messageOf(error)})`);
    }
  }
  const problem = `cannot get ${image}. Tried ${tried.join(", then ")}.`;
  const binary = await cachedImage(name);
  if (!binary) throw new Error(`${problem} ${howToSupplyAutoscaler}`);
  context.progress(`warning: ${problem} The cached copy is used, and may be out of date.`);
  return { binary, image };
}
