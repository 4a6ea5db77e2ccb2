import { readJson } from "../../../base/json-file.js";
import { check } from "../../../base/schema.js";
import { resultSchema } from "./result-schema.js";
import type { Result } from "./result-schema.js";

export const resultIn = async (file: string): Promise<Result> =>
  check(
    resultSchema,
    await readJson(file, "Pass the result.json that `run` wrote, or its directory."),
    file,
    { keepNulls: true },
  );
