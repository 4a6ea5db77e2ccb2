import { rm } from "node:fs/promises";
import { join } from "node:path";
import { binIn } from "./cache.js";
import type { InstallContext, InstallSource } from "./cache.js";
import { download, fetchText, goArch, officialUrl } from "./download.js";
import { unpackOne } from "./unpack.js";

export const etcdVersion = "v3.6.5";

export function requireLinux(): void {
  if (process.platform !== "linux")
    throw new Error("published only for Linux; on macOS and Windows use the Dockerfile's lab target");
}

function forLinux(install: (bin: string) => Promise<void>): InstallSource {
  return {
    name: "the official release",
    async install(prefix) {
      requireLinux();
      await install(await binIn(prefix));
    },
  };
}

export function kubernetesRelease(
  names: readonly string[],
  version: string,
  context: InstallContext,
): InstallSource {
  const release = (path: string): string => officialUrl("dl.k8s.io", `release/${path}`);
  return forLinux(async (bin) => {
    const isMinorOnly = version.split(".").length === 2;
    const tag = isMinorOnly
      ? (await fetchText(release(`stable-${version}.txt`), context)).trim()
      : `v${version}`;
    for (const name of names) {
      const url = release(`${tag}/bin/linux/${goArch()}/${name}`);
      const sha256 = (await fetchText(`${url}.sha256`, context)).trim().slice(0, 64);
      await download(url, join(bin, name), { ...context, sha256 });
    }
  });
}

export function etcdRelease(context: InstallContext): InstallSource {
  const base = officialUrl("github.com", `etcd-io/etcd/releases/download/${etcdVersion}`);
  const name = `etcd-${etcdVersion}-linux-${goArch()}`;
  return forLinux(async (bin) => {
    const line = (await fetchText(`${base}/SHA256SUMS`, context))
      .split("\n")
      .find((entry) => entry.includes(`${name}.tar.gz`));
    const archive = join(bin, "etcd.tar.gz");
    await download(`${base}/${name}.tar.gz`, archive, { ...context, sha256: line?.slice(0, 64) ?? "" });
    if ((await unpackOne(archive, `${name}/etcd`, join(bin, "etcd"))) !== "found")
      throw new Error(`${name}.tar.gz holds no etcd`);
    await rm(archive);
  });
}

/** kwok's release process writes no checksum file. */
export function kwokRelease(version: string, context: InstallContext): InstallSource {
  const url = officialUrl(
    "github.com",
    `kubernetes-sigs/kwok/releases/download/${version}/kwok-${process.platform}-${goArch()}`,
  );
  return {
    name: "its release",
    install: async (prefix) =>
      download(url, join(await binIn(prefix), "kwok"), { ...context, sha256: undefined }),
  };
}
