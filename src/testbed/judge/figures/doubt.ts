import { History } from "../history/history.js";
import type { FigureName, FigureSet } from "./figures.js";
import type { View } from "./view.js";

export interface Doubt {
  note: string;
  /** One thing to do about it. */
  advice?: string;
  figures: FigureName[];
  /** A speed at which it should not arise. */
  speed?: number;
}

export const wholeNote = ({ note, advice }: Doubt): string => (advice ? `${note} ${advice}` : note);

/** Looks at a run once, and can then say what is doubtful in any part of it. */
export type Doubter = (history: History) => (view: View, figures: FigureSet) => Doubt[];
