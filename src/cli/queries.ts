import { queriesScript } from "../api/history.js";
import { print } from "./output.js";

export const queries = (flags: Parameters<typeof queriesScript>[0]): void => print(queriesScript(flags));
