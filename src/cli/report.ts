import { join } from "node:path";
import { rebuildReport } from "../api/report.js";
import type { Result } from "../testbed/judge/result/result-schema.js";
import { runStory } from "../testbed/report/run-story.js";
import { print, progress, storyText } from "./output.js";

export function showResult(result: Result, out: string): void {
  print(storyText(runStory(result), join(out, "report.html")));
  for (const { title, error } of result.steps) if (error) progress(`error: ${title}: ${error}`);
}

export async function report(directory: string): Promise<void> {
  showResult(await rebuildReport(directory), directory);
}
