import { someOf } from "../../../base/wording.js";
import type { Names } from "./names.js";
import { groupBy, sortedEntries, sortedValues } from "../../../base/order.js";

/** What a note is about. A kind in lower case is not an object's, but a group, a label, a flag or the like. */
export interface Subject {
  kind: string;
  namespace?: string;
  name: string;
}

/** A Secret's name may say too much, and an Event's says nothing. */
const onlyCounted = /^(Secret|Event)$/;

const keyOf = ({ kind, namespace, name }: Subject): string => `${kind} ${namespace}/${name}`;

/** What was left out or guessed. The text of a note holds nothing of the user's, so that only its subjects need stand-ins. */
export class Notes {
  private readonly subjects = new Map<string, Map<string, Subject>>();

  readonly add = (what: string, ...about: Subject[]): void => {
    const known = this.subjects.get(what) ?? new Map<string, Subject>();
    for (const each of about) known.set(keyOf(each), each);
    this.subjects.set(what, known);
  };

  forget(subject: Subject): void {
    for (const [what, known] of this.subjects)
      if (known.delete(keyOf(subject)) && known.size === 0) this.subjects.delete(what);
  }

  /** One line each, with up to `most` subjects of each kind. */
  lines(names: Names, most: number): string[] {
    return sortedEntries(this.subjects).map(([what, known]) => {
      const lists = [...groupBy(sortedValues(known), ({ kind }) => kind)].map(([kind, subjects]) =>
        onlyCounted.test(kind)
          ? `${kind} (${subjects.length})`
          : `${names.kind(kind)} ${someOf(
              subjects.map((each) => names.subject(each)),
              most,
            )}`,
      );
      return (lists.length > 0 ? `${what}: ${lists.join("; ")}` : what).replace(
        /[\p{Cc}\u2028\u2029]/gu,
        " ",
      );
    });
  }
}
