import { capitalised } from "../../base/wording.js";
import type { Advice } from "../advice/advice.js";
import { adviceStory, amountOf, describePrice, describeWorth, periodOf } from "./advice-story.js";
import { lines, markup, paragraph } from "./markup.js";
import type { Content } from "./markup.js";
import { cautionsHtml, page } from "./page.js";
import { tableHtml } from "./table-html.js";

/** Draws the steps from today's cost towards the floor, as bars on one scale. */
function stepsHtml({ today, saving, changes, outcome }: Advice): Content {
  if (!today?.costPerHour) return undefined;
  const { costPerHour, floorPerHour, floorAfterPerHour } = today;
  function row(style: string, label: string, from: number, to: number, ending = ""): Content {
    const [left, width] = [Math.min(from, to), Math.abs(to - from)].map((each) =>
      ((100 * each) / costPerHour).toFixed(2),
    );
    return markup`<li class="${style}"><span>${label}</span><b>${amountOf(Math.abs(to - from), today as NonNullable<typeof today>)}${ending}</b><span class="track"><span style="margin-left:${left}%;width:${width}%"></span></span></li>`;
  }
  const isFound = outcome === "found" && saving !== null;
  const steps = changes.every((each) => each.saving)
    ? changes.map((each, index) => ({
        label: `${index + 1}. ${each.title}`,
        perHour: each.saving?.perHour ?? 0,
      }))
    : [{ label: "All the changes", perHour: saving?.perHour ?? 0 }];
  let level = costPerHour;
  const rows = [
    row("total", "Today", 0, costPerHour),
    ...(isFound ? steps : []).map(({ label, perHour }) =>
      row(perHour < 0 ? "costs" : "saves", label, level, (level -= perHour), perHour < 0 ? " more" : " less"),
    ),
    isFound && row("total", "After the changes", 0, level),
    row("floor", "The floor: today's requests, packed perfectly", 0, floorPerHour),
    floorAfterPerHour !== null &&
      floorAfterPerHour < 0.98 * floorPerHour &&
      row("floor", "The floor after the changes", 0, floorAfterPerHour),
  ];
  return markup`<section id="steps"><h2>From today's cost towards the floor, ${periodOf(today).replace(/an?/, "per")}</h2><ol>${lines(rows)}</ol></section>`;
}

function changesHtml({ changes, today }: Advice, title: string): Content {
  if (!today || changes.length === 0) return undefined;
  const items = changes.map((change, index) => {
    const facts = {
      Saves: capitalised(describeWorth(change, today)),
      "Pods pay": capitalised(describePrice(change)),
      Who: change.who,
      Why: change.evidence,
      "By hand": change.handover.byHand?.join(" "),
      Mind: change.remark,
    };
    const rows = Object.entries(facts).map(
      ([name, text]) => Boolean(text) && markup`<dt>${name}</dt><dd>${text}</dd>`,
    );
    return markup`<li><h3>${index + 1}. ${change.title}</h3><dl>${rows}</dl></li>`;
  });
  return markup`<section id="changes"><h2>${title}</h2><ol>${lines(items)}</ol>${changes.some(({ saving }) => saving) && paragraph("Each is measured on top of those before it, with fewer seeds than the total.", "small")}</section>`;
}

export function adviceHtml(advice: Advice): string {
  const story = adviceStory(advice);
  const [changes, ...tables] = story.tables;
  return page(story, {
    body: [
      cautionsHtml(story.cautions),
      stepsHtml(advice),
      ...story.sentences.map((text) => paragraph(text, "small")),
      changesHtml(advice, changes?.title ?? ""),
      ...tables.map(tableHtml),
      tableHtml({
        title: "Rounds",
        header: ["Round", "Variants", "Seeds"],
        rows: advice.rounds.map(({ directory, purpose, variants, seeds }, index) => [
          { text: `${index + 1}. ${purpose}`, href: `${directory}/report.html` },
          ...[variants, seeds].map((value) => ({ text: String(value), value })),
        ]),
        isFolded: true,
      }),
    ],
  });
}
