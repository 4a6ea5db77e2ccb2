/** The ConfigMap in which a lab lists the partitions that its kwok processes serve, since no pod shows them. */
export const labMarker = { namespace: "kube-system", name: "kwok-grpc-provider-lab" } as const;
