import { startCluster } from "./cluster.js";

export default async function setup(project) {
  const cluster = await startCluster();
  project.provide("kubeconfig", cluster.kubeconfig);
  return cluster.stop;
}
