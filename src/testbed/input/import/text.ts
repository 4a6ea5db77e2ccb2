import { dump } from "js-yaml";

export const toText = (value: unknown, flowLevel = -1): string =>
  dump(value, { skipInvalid: true, noRefs: true, lineWidth: -1, flowLevel });

export const asComment = (text: string): string => `${text.trimEnd().replace(/^/gm, "# ")}\n`;
