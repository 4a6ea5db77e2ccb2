import { join } from "node:path";
import { freePort } from "../ports.js";
import type { Component } from "../site.js";

export const etcd: Component = async ({ processes, programs, directory, etcdUrl, secrets }, extraArgs) => {
  const peerUrl = `https://127.0.0.1:${await freePort()}`;
  processes.start("etcd", {
    file: programs.binaries.etcd,
    stopsGracefully: true,
    args: [
      `--data-dir=${join(directory, "etcd")}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      ...["", "peer-"].flatMap((side) => [
        `--${side}cert-file=${secrets.cert}`,
        `--${side}key-file=${secrets.key}`,
        `--${side}trusted-ca-file=${secrets.ca}`,
        `--${side}client-cert-auth`,
      ]),
      // A lab's data need not survive a power cut, and syncing would bound the write rate.
      "--unsafe-no-fsync",
      // It keeps this many writes in memory; before 3.6, ten times as many.
      "--snapshot-count=10000",
      `--quota-backend-bytes=${8 * 2 ** 30}`,
      ...extraArgs,
    ],
  });
};
