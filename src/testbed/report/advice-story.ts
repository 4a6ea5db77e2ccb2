import {
  allOf,
  formatMoney,
  formatPercent,
  formatTime,
  hoursPerMonth,
  plural,
  someOf,
} from "../../base/wording.js";
import type { Advice, AdvisedChange } from "../advice/advice.js";
import { stockOutSeconds, surge } from "../advice/search/trials.js";
import { describeError } from "../judge/result/check.js";
import { describeUse } from "./money-tables.js";
import type { Story } from "./story.js";
import type { Table } from "./table.js";
import { describePodsPrice } from "./trade-off.js";

type Today = NonNullable<Advice["today"]>;

export const amountOf = (perHour: number, { isMonthly, isGuessed }: Today): string =>
  formatMoney(Number(perHour.toFixed(3)) && perHour * (isMonthly ? hoursPerMonth : 1), isGuessed);

export const periodOf = ({ isMonthly }: Today): string => (isMonthly ? "a month" : "an hour");

const moneyOf = (perHour: number, today: Today): string => `${amountOf(perHour, today)} ${periodOf(today)}`;

const signedPercent = (share: number): string => `${share < -0.0005 ? "-" : ""}${formatPercent(share)}`;

const describeWait = (rise: number): string =>
  Math.abs(rise) < 1
    ? "a new pod waits as long as today"
    : `a new pod waits ${formatTime(Math.round(Math.abs(rise)))} ${rise > 0 ? "longer" : "less"}`;

export function describeWorth({ saving }: AdvisedChange, today: Today): string {
  if (!saving) return "not measured";
  if (saving.share < 0.005) return "nothing clear by itself, but the others may need it";
  return `${moneyOf(saving.perHour, today)} (${formatPercent(saving.share)})`;
}

export function describePrice({ price }: AdvisedChange): string {
  if (Object.keys(price).length === 0) return "not measured";
  const { waitPerNewPod = 0, evictions = 0, warmUpEvictions = 0 } = price;
  const parts = [
    waitPerNewPod >= 1 && describeWait(waitPerNewPod),
    evictions >= 0.5 && `${plural(Math.round(evictions), "more eviction")} in the measured time`,
    warmUpEvictions >= 0.5 &&
      `${plural(Math.round(warmUpEvictions), "eviction")} by the autoscaler on the day of the change`,
  ].filter((part) => typeof part === "string");
  return parts.join("; ") || "nothing that the runs show";
}

function headlineOf({ outcome, reason = "", saving, changes, pods, today }: Advice): string[] {
  if (!saving || !today)
    return [`${outcome === "none" ? "No change is worth making." : "There is no advice yet."} ${reason}`];
  const isOne = changes.length === 1;
  const count =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine"][changes.length - 2] ?? changes.length;
  const subject = isOne ? "This change" : `These ${count} changes`;
  if (outcome !== "found")
    return [
      `Unconfirmed: ${subject.toLowerCase()} may save ${formatPercent(saving.share)}. Do not make ${isOne ? "it" : "them"} on this evidence. ${reason}`,
    ];
  const [low = 0, high = 0] = saving.interval ?? [];
  const wait = pods.waitPerNewPod ? `, and ${describeWait(pods.waitPerNewPod.mean)}` : "";
  const spread = Math.max(0.1, Number((50 * (high - low)).toFixed(1)));
  return [
    `${subject} ${isOne ? "saves" : "save"} ${moneyOf(saving.perHour, today)} (${formatPercent(saving.share)}, give or take ${spread})${wait}.`,
  ];
}

function describeModel({ today, saving }: Advice): string[] {
  if (!today) return [];
  const { modelError } = today;
  if (modelError === null)
    return [
      "The model's own error is not known, as the scenario has no real cluster's nodes to check it against.",
    ];
  const isLost = saving && saving.share <= Math.abs(modelError);
  return [
    `The model used ${describeError(modelError)}.${isLost ? " The saving is not larger than that error, so do not count on it." : ""}`,
  ];
}

function describeStress({ stress }: Advice): string[] {
  if (!stress) return [];
  const openings: Record<string, string> = {
    surge: `In a surge of ${surge.by}, a new pod waits`,
    "stock-out": `If ${stress.group} is also out of stock for ${formatTime(stockOutSeconds)}, it waits`,
  };
  const sentences = stress.waits
    .toReversed()
    .flatMap(({ phase, mean: [today, changed], unservedCpuSeconds: [before, after] }) => [
      `${openings[phase]} ${formatTime(changed)}, and today ${formatTime(today)}.`,
      ...(after >= 1.05 * before + 1
        ? [
            `Meanwhile ${plural(Math.round(after), "CPU-second")} of use go unserved, and today ${Math.round(before).toLocaleString("en-US")}.`,
          ]
        : []),
    ]);
  return [sentences.join(" ")];
}

function sentencesOf({ today, saving, outcome, runs, rounds }: Advice): string[] {
  if (!today) return [];
  const { costPerHour, floorPerHour } = today;
  const isFound = outcome === "found" && saving;
  return [
    `Today's set-up costs ${moneyOf(costPerHour, today)}. With perfect packing its requests would cost ${amountOf(floorPerHour, today)}, so no autoscaler could save more than ${formatPercent(Math.max(0, 1 - floorPerHour / costPerHour) || 0)} without other requests or instance types.`,
    !today.isMonthly &&
      "Amounts are per hour, as the measured time is no whole cycle of load, and so does not stand for a month.",
    isFound &&
      `The saving is that of ${plural(saving.seeds, "fresh seed")} on the whole load${saving.unseenShare === null ? "" : `, and was ${signedPercent(saving.unseenShare)} in its last third, which the search did not see`}.`,
    `This rests on ${plural(runs, "run")} in ${plural(rounds.length, "round")}.`,
  ].filter((text) => typeof text === "string");
}

function changesTable({ changes, today, outcome }: Advice): Table {
  return {
    title: outcome === "found" ? "Changes, in order" : "Unconfirmed changes",
    id: "changes",
    header: ["Change", "Saves", "Pods pay", "Who"],
    rows: today
      ? changes.map((each, index) => [
          `${index + 1}: ${each.title}`,
          describeWorth(each, today),
          describePrice(each),
          each.who,
        ])
      : [],
    footnote: changes
      .flatMap(({ remark, handover: { byHand = [] } }, index) =>
        (remark ?? byHand[0]) ? `${index + 1}: ${[...byHand, remark ?? ""].join(" ").trim()}` : [],
      )
      .join("\n"),
  };
}

const rejectedTable = ({ rejected, rounds }: Advice): Table => ({
  title: rounds.length > 1 ? "Tried and rejected, or not tried" : "Proposed",
  id: "rejected",
  header: ["Change", "Saved alone", "Why"],
  rows: rejected.map(({ title, searchSaving, reason, evidence, isOpen }) => [
    title,
    { text: searchSaving === null ? "-" : signedPercent(searchSaving), value: searchSaving },
    searchSaving === null ? `${evidence} ${reason}` : `${reason}${isOpen ? " It is not ruled out." : ""}`,
  ]),
  footnote:
    rounds.length > 1
      ? "These savings are from one or two runs of the search, and are not confirmed."
      : undefined,
});

function spendingTable({ today }: Advice): Table {
  const rowOf = (name: string, share: number): Table["rows"][number] => [
    name,
    { text: formatPercent(share), value: share, bar: share },
    { text: today ? amountOf(share * today.costPerHour, today) : "", value: share },
  ];
  const groups =
    today?.groups.slice(0, 8).map(({ group, share }) => `${group} ${formatPercent(share)}`) ?? [];
  return {
    title: "Where the money goes today",
    id: "spending",
    header: ["Spent on", "Share", today?.isMonthly ? "Per month" : "Per hour"],
    rows: today?.spending.map(({ use, share }) => rowOf(describeUse(use), share)) ?? [],
    footnote: `The dearest groups: ${allOf(groups)}.`,
  };
}

export function adviceStory(advice: Advice): Story {
  const { name, outcome, notes, pods, today, files } = advice;
  const isFound = outcome === "found";
  return {
    title: `Advice for ${name}`,
    outcome,
    verdict: [
      ...headlineOf(advice),
      ...describeModel(advice),
      ...(isFound ? [describePodsPrice((figure) => pods[figure]), ...describeStress(advice)] : []),
    ],
    cautions: [
      ...notes,
      ...(today?.isGuessed
        ? ["A ~ marks an amount that rests on a guessed price; correct that in prices.csv."]
        : []),
    ],
    sentences: [
      ...sentencesOf(advice),
      ...(files.length > 0 ? [`The changes are in ${someOf(files, 8)}.`] : []),
    ],
    tables: [changesTable(advice), rejectedTable(advice), spendingTable(advice)],
  };
}
