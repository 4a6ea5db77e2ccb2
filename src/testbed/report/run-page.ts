import { formatTime } from "../../base/wording.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import type { Result } from "../judge/result/result-schema.js";
import { chartsOf } from "./charts.js";
import { escapeMarkup } from "./markup.js";
import { outcomeHtml, page, paragraph, tableHtml } from "./page.js";
import { fidelityNotes, figuresTable, partTable, setupTable } from "./tables.js";
import type { Table } from "./tables.js";

function happenings({ steps, faults, decisions }: Result): Table {
  const all = [
    ...steps.map(({ at, title, seconds }) => ({
      at,
      cells: ["step", "", `${title} (${formatTime(seconds)})`],
    })),
    ...faults.map(({ at, label }) => ({ at, cells: ["fault", "", label] })),
    ...decisions.map(({ at, kind, group = "", message }) => ({ at, cells: [kind, group, message] })),
  ];
  return {
    header: ["At", "Kind", "Group", "What"],
    rows: all.sort((a, b) => a.at - b.at).map(({ at, cells }) => [formatTime(at), ...cells]),
  };
}

export function reportHtml(result: Result): string {
  const { summary } = result;
  const error = result.steps.find((step) => step.error)?.error;
  const body = [
    outcomeHtml(describeOutcome(result)),
    `<p id="summary">${escapeMarkup(summary.join(" "))}</p>`,
    error ? `<pre>${escapeMarkup(error)}</pre>` : "",
    ...fidelityNotes(result).map((note) => paragraph(`Fidelity: ${note}`, "note")),
    `<main><section id="charts"></section><section>${tableHtml("Figures", figuresTable(result))}</section></main>`,
    tableHtml(
      "Groups",
      partTable(result, "groups", [
        "peakNodes",
        "nodeHours",
        "nodeHoursError",
        "nodeHoursGap",
        "cost",
        "cpuUtilisation",
        "memoryUtilisation",
        "pods",
        "podWaitMean",
        "failedLaunches",
        "interruptions",
        "evictions",
      ]),
    ),
    Object.keys(result.zones).length > 1
      ? tableHtml(
          "Zones",
          partTable(result, "zones", [
            "peakNodes",
            "nodeHours",
            "cost",
            "cpuUtilisation",
            "pods",
            "podWaitMean",
            "interruptions",
            "evictions",
          ]),
        )
      : "",
    tableHtml(
      "Workloads",
      partTable(result, "workloads", [
        "pods",
        "podsNeverBound",
        "waitPerNewPod",
        "podWaitMean",
        "podWaitP90",
        "podWaitMax",
        "unavailablePodSeconds",
        "unservedCpuSeconds",
        "recoveryTime",
        "evictions",
      ]),
    ),
    tableHtml(
      "Phases",
      partTable(result, "phases", [
        "duration",
        "pods",
        "podWaitMean",
        "podWaitMax",
        "unservedCpuSeconds",
        "recoveryTime",
        "scaleUp100",
        "scaleDown100",
        "peakNodes",
        "cost",
      ]),
    ),
    tableHtml("Steps, faults and decisions", happenings(result), ' id="happenings"'),
    tableHtml("Set-up", setupTable(["", ""], [result])),
  ];
  return page(result.name, body.join("\n"), chartsOf([["", result]]));
}
