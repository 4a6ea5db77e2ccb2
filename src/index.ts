// The public API. None of it prints, exits the process, or installs a signal handler.
export type { Decision } from "./analysis/decisions.js";
export type { FigureName, Figures } from "./analysis/figures.js";
export type { Result, Threshold } from "./analysis/result-schema.js";
export { importCluster } from "./api/import.js";
export type { ImportOptions, ImportSummary } from "./api/import.js";
export { startLab } from "./api/lab.js";
export type { Lab, LabOptions } from "./api/lab.js";
export { startProvider } from "./api/provider.js";
export type { Provider, ProviderOptions } from "./api/provider.js";
export { explainCluster, explainRun, rebuildReport } from "./api/report.js";
export type { ExplainClusterOptions } from "./api/report.js";
export { runScenario } from "./api/run.js";
export type { RunOptions } from "./api/run.js";
export { KwokProviderError } from "./errors.js";
export type { Explanation, Reason } from "./explain/explanation.js";
export type { RunEvent } from "./record/events.js";
export type { ScenarioFile } from "./scenario/schema.js";
