import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { download, fetchText } from "./download.js";
import type { Progress } from "./download.js";

export const etcdVersion = "v3.6.5";
// The last release with built-in stages; later ones work too.
export const kwokVersion = "v0.7.0";

/** A mirror serves the same paths as the official hosts. */
function releaseUrl(host: string, path: string): string {
  return `${process.env.KWOK_GRPC_PROVIDER_MIRROR?.replace(/\/$/, "") || host}/${path}`;
}

const goArch = (): string => ({ x64: "amd64", ppc64: "ppc64le" })[process.arch as string] ?? process.arch;

export async function downloadKubernetes(
  names: string[],
  version: string,
  bin: string,
  progress: Progress,
): Promise<void> {
  const release = (path: string): string => releaseUrl("https://dl.k8s.io", `release/${path}`);
  const isMinorOnly = version.split(".").length === 2;
  const tag = isMinorOnly ? (await fetchText(release(`stable-${version}.txt`))).trim() : `v${version}`;
  for (const name of names) {
    const url = release(`${tag}/bin/linux/${goArch()}/${name}`);
    await download(url, join(bin, name), (await fetchText(`${url}.sha256`)).trim().slice(0, 64), progress);
  }
}

export async function downloadEtcd(bin: string, progress: Progress): Promise<void> {
  const base = releaseUrl("https://github.com", `etcd-io/etcd/releases/download/${etcdVersion}`);
  const name = `etcd-${etcdVersion}-linux-${goArch()}`;
  const line = (await fetchText(`${base}/SHA256SUMS`))
    .split("\n")
    .find((entry) => entry.includes(`${name}.tar.gz`));
  const archive = join(bin, "etcd.tar.gz");
  await download(`${base}/${name}.tar.gz`, archive, line?.slice(0, 64) ?? "", progress);
  await execa("tar", ["-xzf", archive, "-C", bin, "--strip-components=1", `${name}/etcd`]);
  await rm(archive);
}

/** kwok's release process writes no checksum file. */
export function downloadKwok(bin: string, progress: Progress): Promise<void> {
  const path = `kubernetes-sigs/kwok/releases/download/${kwokVersion}/kwok-${process.platform}-${goArch()}`;
  return download(releaseUrl("https://github.com", path), join(bin, "kwok"), undefined, progress);
}
