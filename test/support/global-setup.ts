import { startCluster } from "./cluster.js";

export default async function setup(project) {
  process.env.KWOK_GRPC_PROVIDER_OFFLINE = "1";
  const cluster = await startCluster();
  project.provide("kubeconfig", cluster.kubeconfig);
  return cluster.stop;
}
