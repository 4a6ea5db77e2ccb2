import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import which from "which";
import { cacheDirectory } from "./directories.js";
import type { Progress } from "./download.js";
import { downloadEtcd, downloadKubernetes, downloadKwok, kwokVersion } from "./official-releases.js";

export const defaultKubernetesVersion = "1.34.3";

const kubernetesNames = ["kube-apiserver", "kube-scheduler", "kube-controller-manager"] as const;
export type Binaries = Record<"etcd" | (typeof kubernetesNames)[number], string>;

export function onPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
}

const cached = (entry: string, name: string): string => join(cacheDirectory(), entry, "bin", name);

/** Installs beside the cache entry and renames, so that an interrupted or concurrent install leaves nothing broken. */
async function installOnce(
  entry: string,
  name: string,
  install: (prefix: string) => Promise<void>,
): Promise<string> {
  const file = cached(entry, name);
  if (existsSync(file)) return file;
  await mkdir(cacheDirectory(), { recursive: true });
  const scratch = await mkdtemp(join(cacheDirectory(), "partial-"));
  try {
    await install(join(scratch, entry));
    await rename(join(scratch, entry), join(cacheDirectory(), entry)).catch((error: unknown) => {
      if (!existsSync(file)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return file;
}

async function binIn(prefix: string): Promise<string> {
  await mkdir(join(prefix, "bin"), { recursive: true });
  return join(prefix, "bin");
}

function installer(
  condaSpec: string,
  official: (bin: string) => Promise<void>,
  progress: Progress,
): (prefix: string) => Promise<void> {
  return async (prefix) => {
    const conda = onPath("micromamba", "mamba", "conda");
    if (conda) {
      progress(`installing ${condaSpec} from conda-forge into ${cacheDirectory()} (once)`);
      const args = [
        "create",
        "--yes",
        "--prefix",
        prefix,
        "--override-channels",
        "--channel",
        "conda-forge",
        condaSpec,
      ];
      const ticker = setInterval(() => progress(`  still installing ${condaSpec}`), 5000);
      const { failed, all } = await execa(conda, args, { all: true, stdin: "ignore", reject: false });
      clearInterval(ticker);
      if (failed)
        throw new Error(
          `${conda} could not install ${condaSpec}. Choose another --kubernetes-version, or put the binaries on PATH.\n${all.slice(-2000)}`,
        );
    } else if (process.platform === "linux") {
      await official(await binIn(prefix));
    } else {
      throw new Error(
        "Official control-plane binaries exist only for Linux. Install micromamba, mamba or conda and try again, " +
          "or make a cluster with kind and use `kwok-grpc-provider serve --kubeconfig FILE`.",
      );
    }
  };
}

/** Each binary from PATH, unless it is not of the version asked for; otherwise from the cache, installed if need be. */
export async function findControlPlane(progress: Progress, wantedVersion?: string): Promise<Binaries> {
  const version = wantedVersion ?? defaultKubernetesVersion;
  const binaries: Partial<Binaries> = {
    etcd:
      onPath("etcd") ??
      (await installOnce(
        "etcd",
        "etcd",
        installer("etcd", (bin) => downloadEtcd(bin, progress), progress),
      )),
  };
  const official = (bin: string): Promise<void> =>
    downloadKubernetes([...kubernetesNames], version, bin, progress);
  for (const name of kubernetesNames) {
    const found = onPath(name);
    const fits = found && (!wantedVersion || `${await versionOf(found)}.`.startsWith(`${wantedVersion}.`));
    binaries[name] = fits
      ? found
      : await installOnce(
          `kubernetes-${version}`,
          name,
          installer(`kubernetes-server=${version}`, official, progress),
        );
  }
  return binaries as Binaries;
}

export async function versionOf(binary: string): Promise<string | undefined> {
  return /\d+\.\d+\.\d+/.exec((await execa(binary, ["--version"], { reject: false })).stdout)?.[0];
}

const kwokEntry = `kwok-${kwokVersion}`;

export function findKwok(): string | undefined {
  return onPath("kwok") ?? [cached(kwokEntry, "kwok")].find(existsSync);
}

export async function installKwok(progress: Progress): Promise<string> {
  const install = async (prefix: string): Promise<void> => {
    const [go, bin] = [onPath("go"), await binIn(prefix)];
    if (!go) return downloadKwok(bin, progress);
    progress(`building kwok ${kwokVersion} with Go into ${cacheDirectory()} (once; it takes a few minutes)`);
    await execa(go, ["install", `sigs.k8s.io/kwok/cmd/kwok@${kwokVersion}`], {
      env: { GOBIN: bin },
      stdout: 2,
      stderr: 2,
    });
  };
  return findKwok() ?? installOnce(kwokEntry, "kwok", install);
}
