/** In the order that they start. Each has a file in components/, and a --NAME-arg flag if it is a process. */
export const componentNames = [
  "etcd",
  "apiserver",
  "scheduler",
  "controller-manager",
  "kwok",
  "volumes",
  "provider",
  "pools",
  "autoscaler",
] as const;
export type ComponentName = (typeof componentNames)[number];
/** The volume provisioner runs inside the process that owns the lab. */
export const processNames = componentNames.filter((name) => name !== "volumes");
export type ExtraArgs = Partial<Record<ComponentName, string[]>>;
