/** In the order that they start. Each has a file in components/, and a --NAME-arg flag if it is a process. */
export const componentNames = [
  "etcd",
  "apiserver",
  "scheduler",
  "controller-manager",
  "kwok",
  "volumes",
  "pace",
  "provider",
  "pools",
  "autoscaler",
] as const;
export type ComponentName = (typeof componentNames)[number];
/** The others run inside the lab's owner. */
export const processNames = componentNames.filter((name) => name !== "volumes" && name !== "pace");
export type ExtraArgs = Partial<Record<ComponentName, string[]>>;
