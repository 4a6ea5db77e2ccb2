import type { Level } from "../history/level.js";
import { exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

function amountOf({ tally }: View, read: (price: Level) => number): Figure {
  const parts = [...tally.guessedPrices]
    .map(([type, price]) => [type, read(price)] as const)
    .filter(([, part]) => part > 0);
  return { ...exactly(read(tally.price)), ...(parts.length > 0 && { guessed: Object.fromEntries(parts) }) };
}

export const cost = (view: View): Figure => amountOf(view, (price) => price.area(view) / 3600);

export const costPerHour = (view: View): Figure =>
  view.to > view.from
    ? amountOf(view, (price) => price.area(view) / (view.to - view.from))
    : unseen("no time was measured");

export const priceAt = (view: View, time: number): Figure => amountOf(view, (price) => price.at(time));
