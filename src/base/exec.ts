import { execa as withHandlers } from "execa";

/** Its default is to install signal handlers, which a library must not. */
export const execa = withHandlers({ cleanup: false });
