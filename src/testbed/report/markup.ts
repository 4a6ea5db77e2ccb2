/** HTML or XML that is ready to be written, as opposed to text, which must be escaped first. */
class Markup {
  constructor(private readonly source: string) {}

  toString(): string {
    return this.source;
  }
}
export type { Markup };

/** What a template can hold. An array's items are joined, and `false` and `undefined` leave nothing. */
export type Content = Markup | string | number | false | undefined | Content[];

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return "";
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  // XML has no way to hold most control characters, even as references.
  return String(content)
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "?")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A template for HTML and XML that escapes every value but Markup, for an element's content or a quoted attribute.
 * The tag is not named `html`, because the formatter would change the white space in such templates.
 */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(""));
}

/** For the content of a script or style element, where a browser does not decode references. */
export const verbatim = (source: string): Markup => new Markup(source);

/** JSON for a script element, in which no string can close the element. */
export const scriptJson = (data: object): Markup => verbatim(JSON.stringify(data).replaceAll("<", "\\u003c"));

/** Puts each item that is not empty on a line of its own. */
export const lines = (items: Content[]): Markup => new Markup(items.map(sourceOf).filter(Boolean).join("\n"));

/** An attribute with its leading space, or nothing if there is no value. */
export const attribute = (name: string, value: string | number | false | null | undefined): Content =>
  value !== undefined && value !== null && value !== false && markup` ${name}="${value}"`;

export const paragraph = (text: string, style?: string): Markup =>
  markup`<p${attribute("class", style)}>${text}</p>`;
