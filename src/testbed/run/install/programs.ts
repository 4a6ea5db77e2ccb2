import { InputError, messageOf } from "../../../base/errors.js";
import { compareVersions, minorOf } from "../../../base/versions.js";
import { executableAt, findAutoscaler, installImage, installRelease, kindOfChoice } from "./autoscaler.js";
import type { Autoscaler } from "./autoscaler.js";
import type { InstallContext } from "./cache.js";
import { defaultKubernetesVersion, findControlPlane, versionOf } from "./control-plane.js";
import type { Binaries } from "./control-plane.js";
import { findKwok, installKwok } from "./kwok.js";

export interface ProgramChoices {
  /** A path, a version or "auto". Left out, one is used only if it is in CLUSTER_AUTOSCALER or on PATH. */
  autoscaler?: string | false;
  autoscalerImage?: string;
  kubernetesVersion?: string;
}

export interface GatherOptions extends ProgramChoices, InstallContext {
  /** How far to go for kwok. Only "require" fails without it. */
  kwok: "find" | "download" | "install" | "require";
  /** Go on without an autoscaler if "auto" cannot get one. */
  isAutoscalerOptional?: boolean;
  /** A cluster's data is there already, so its Kubernetes does not follow the autoscaler's version. */
  hasCluster?: boolean;
}

/** What a lab is made of. */
export interface Programs {
  binaries: Binaries;
  /** The version that was asked for or picked; absent for the default. */
  kubernetesVersion: string | undefined;
  kwok: string | undefined;
  autoscaler: Autoscaler | undefined;
}

async function namedAutoscaler(options: GatherOptions): Promise<Autoscaler | undefined> {
  const { autoscaler: choice, autoscalerImage: image } = options;
  if (choice === false) return undefined;
  if (image && choice && choice !== "auto")
    throw new InputError("--autoscaler and --autoscaler-image are both given; keep one.");
  if (image) return installImage(image, options);
  if (!choice || kindOfChoice(choice) === "auto") return findAutoscaler();
  return kindOfChoice(choice) === "version"
    ? installRelease(choice, options)
    : executableAt(choice, "--autoscaler");
}

/** The autoscaler's own minor version if that can be had, and otherwise the default, which every supported release works with. */
async function controlPlaneFor(
  autoscaler: string | undefined,
  options: GatherOptions,
): Promise<Pick<Programs, "binaries" | "kubernetesVersion">> {
  const use = async (kubernetesVersion: string | undefined): ReturnType<typeof controlPlaneFor> => ({
    binaries: await findControlPlane(options, kubernetesVersion),
    kubernetesVersion,
  });
  const given = options.kubernetesVersion;
  if (given && autoscaler && compareVersions(autoscaler, "1.35") >= 0 && compareVersions(given, "1.34") < 0)
    throw new InputError(
      `--kubernetes-version ${given}: autoscaler ${autoscaler} needs 1.34 or later; raise it, or leave it out.`,
    );
  if (given || !autoscaler || options.hasCluster) return use(given);
  if (minorOf(autoscaler) === minorOf(defaultKubernetesVersion)) return use(defaultKubernetesVersion);
  return use(minorOf(autoscaler)).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    options.progress(
      `warning: autoscaler ${autoscaler} runs on Kubernetes ${defaultKubernetesVersion}, not its own version: ${messageOf(error)}`,
    );
    return use(defaultKubernetesVersion);
  });
}

export async function gatherPrograms(options: GatherOptions): Promise<Programs> {
  const without =
    (what: string, isOptional: boolean | undefined) =>
    (error: unknown): undefined => {
      if (!isOptional || options.signal?.aborted) throw error;
      options.progress(`warning: ${what}: ${messageOf(error)}`);
    };
  const named = await namedAutoscaler(options);
  const plane = await controlPlaneFor(named?.version, options);
  const matching = async (): Promise<Autoscaler> =>
    installRelease(
      minorOf((await versionOf(plane.binaries["kube-apiserver"])) ?? defaultKubernetesVersion),
      options,
    );
  const arriving =
    named || options.autoscaler !== "auto"
      ? named
      : matching().catch(without("no autoscaler runs", options.isAutoscalerOptional));
  // Where the lack of an autoscaler ends the command, it must not first wait minutes for kwok.
  if (!options.isAutoscalerOptional) await arriving;
  const [autoscaler, kwok] = await Promise.all([
    arriving,
    options.kwok === "find"
      ? findKwok()
      : installKwok(options, { mayCompile: options.kwok !== "download" }).catch(
          without("pods will be bound but never run", options.kwok !== "require"),
        ),
  ]);
  return { ...plane, kwok, autoscaler };
}
