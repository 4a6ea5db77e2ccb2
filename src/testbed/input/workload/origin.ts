/** Holds `KIND/NAME` of the cluster's controller, on an imported workload that has another kind or name. */
export const standsFor = "kwok-grpc-provider/stands-for";

/** Lists, on an imported workload, the containers of its pods that are not in its controller's template. */
export const injectedKey = "kwok-grpc-provider/injected";

/** Marks an imported workload whose pods have a hostPath volume, for which an emptyDir stands in. */
export const hostPathKey = "kwok-grpc-provider/host-path";
