/** Builds HTML safely. The `html` template escapes every value put into it, unless another `html` template made it. */
import { escapeControls } from "../../core/base/text.js";

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === false || content === null || content === undefined) return "";
  return escapeControls(String(content)).replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);
}

/** The caller must put quotes around an attribute's value, or escaping will not keep the value inside it. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, at) => part.replace(/\n\s*/g, "\n") + markupOf(contents[at])).join(""));
}
