import { allOf, plural, someOf } from "../../base/wording.js";
import { changesBetween } from "../judge/result/changes.js";
import type { Change } from "../judge/result/changes.js";
import type { Result } from "../judge/result/result-schema.js";
import { changeTables } from "./change-tables.js";
import { describeChanges, priceCautions } from "./change-words.js";
import { settingDifferences } from "./comparison.js";
import type { SettingDifference } from "./comparison.js";
import type { Story } from "./story.js";
import type { Table } from "./table.js";

const sides: [string, string] = ["A", "B"];
const mostSettingsShown = 12;

/** The settings that sum up a part of what was applied. The changes of that part tell of them better. */
const summingUp: Record<Change["part"], RegExp | undefined> = {
  workloads: undefined,
  groups: /^(config\.simulation\.)?groups\./,
  steps: /^(setup|steps)\[/,
};

const notCompared =
  "What may be secret is not compared: the data of Secrets and ConfigMaps, containers' images, env, args and commands, other programs' annotations, and the fields of other kinds, such as custom resources.";

function settingsTable(settings: SettingDifference[]): Table {
  const rows = settings.map((row) => [row.setting, row.a ?? "(not set)", row.b ?? "(not set)"]);
  return {
    title: `${plural(rows.length, "setting")} that ${rows.length === 1 ? "differs" : "differ"}`,
    id: "settings",
    header: ["Setting", ...sides],
    rows,
    isFolded: rows.length > mostSettingsShown,
  };
}

/** A few differing settings are named in the sentence, since the table comes after the figures. */
function describeSettings(settings: SettingDifference[]): string[] {
  const all = settings.map((row) => `${row.setting} (A: ${row.a ?? "not set"}; B: ${row.b ?? "not set"})`);
  if (all.length === 0) return [];
  return all.length <= 3 && all.join().length < 300
    ? [`They differ in ${allOf(all)}.`]
    : [`They differ in ${plural(all.length, "setting")}.`];
}

/** Says why more may differ than is named. */
function describeUnrecorded(a: Result, b: Result): string[] {
  const whose = (isOne: (result: Result) => boolean): string =>
    allOf(sides.filter((_, index) => isOne(index === 0 ? a : b)));
  const earlier = whose(({ applied }) => !applied);
  const borrowed = whose(({ applied }) => applied?.isLab === false);
  return [
    earlier &&
      `Whether workloads or groups differ is not known in full, as an earlier release made ${earlier}. Repeat that to have them compared.`,
    borrowed && `${borrowed} ran in a given cluster, whose own workloads and programs may differ too.`,
  ].filter(Boolean);
}

/** Returns what differs in a few words, for a title. */
function headlineOf(settings: SettingDifference[], changes: Change[]): string | undefined {
  const [only] = settings;
  const values = `${only?.setting} is ${only?.a ?? "not set"} in A, ${only?.b ?? "not set"} in B`;
  if (settings.length === 1 && changes.length === 0 && values.length <= 80) return values;
  const changed = [...new Set(changes.map(({ name }) => name))];
  const names = [...settings.map(({ setting }) => setting), ...changed];
  return names.length > 0 ? `A and B differ in ${someOf(names, 2)}` : undefined;
}

/** Tells how two runs differ in what they were given. It also says what it could not compare. */
export function differencesOf(
  a: Result,
  b: Result,
): Pick<Story, "cautions" | "sentences" | "tables"> & { headline: string | undefined } {
  const changes = changesBetween(a.applied, b.applied) ?? [];
  const parts = [...new Set(changes.map(({ part }) => part))];
  const settings = settingDifferences(a, b).filter(
    ({ setting }) => !parts.some((part) => summingUp[part]?.test(setting)),
  );
  const sentences = [
    ...describeSettings(settings),
    ...describeChanges(changes, sides),
    ...describeUnrecorded(a, b),
  ];
  return {
    headline: headlineOf(settings, changes),
    cautions: priceCautions(changes),
    sentences: [
      ...(sentences.length > 0 ? sentences : ["No flag, version, setting, group, workload or step differs."]),
      ...(a.applied && b.applied ? [notCompared] : []),
    ],
    tables: [...changeTables(changes, sides, "compare -o json"), settingsTable(settings)],
  };
}
