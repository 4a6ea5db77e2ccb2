/** Holds `KIND/NAME` of the cluster's controller, on an imported workload that has another kind or name. */
export const standsFor = "kwok-grpc-provider/stands-for";
