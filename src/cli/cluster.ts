import { withCluster } from "../kube/connect.js";
import { progress } from "./output.js";

export { withCluster };

/** For a command that writes: it says where before it does. */
export const changeCluster: typeof withCluster = (flags, use) => withCluster(flags, use, progress);
