import type { FlagDefaults } from "./defaults.js";
import { readFlags } from "./flags.js";

/** With one of these on, the autoscaler waits for good until it can list that kind. */
const crdsByFlag: Record<string, string> = {
  "enable-provisioning-requests": "provisioningrequests.autoscaling.x-k8s.io",
  "capacity-buffer-controller-enabled": "capacitybuffers.autoscaling.x-k8s.io",
  "capacity-buffer-pod-injection-enabled": "capacitybuffers.autoscaling.x-k8s.io",
  "capacity-quotas-enabled": "capacityquotas.autoscaling.x-k8s.io",
};

export const crdFlags = Object.keys(crdsByFlag);

export function crdsNeededBy(args: string[], defaults?: FlagDefaults): { flag: string; crd: string }[] {
  const flags = readFlags(args, defaults);
  return Object.entries(crdsByFlag).flatMap(([flag, crd]) => (flags.isOn(flag) ? [{ flag, crd }] : []));
}

export const missingCrd = ({ flag, crd }: { flag: string; crd: string }): string =>
  `--${flag} needs the CRD ${crd} before the autoscaler starts. Apply it in a scenario's setup, from cluster-autoscaler/apis/config/crd in the autoscaler's source, or drop the flag.`;
