/** Adding `allow` entries to a grant file's text, with its comments and layout kept. */

import type * as Yaml from "yaml";

/** For a list that is missing, or is not written with a dash before each entry. Comments stay, and spacing may not. */
function rewritten(yaml: typeof Yaml, document: Yaml.Document, lines: readonly string[]): string {
  const added = yaml.parseDocument(lines.join("\n"), { schema: "failsafe" }).contents;
  const old = document.get("allow", true);
  const own = yaml.isSeq(old) ? old : new yaml.YAMLSeq();
  if (yaml.isMap(old)) own.add(old);
  if (yaml.isSeq(added)) own.items.push(...added.items);
  document.set("allow", own);
  return document.toString({ lineWidth: 0 });
}

/** `lines` are the items of a YAML list, with no indent. They go after the last `allow` entry. */
export async function withAllowed(text: string, lines: readonly string[]): Promise<string> {
  const yaml = await import("yaml");
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  // In this schema every value is text, so `007` and `1.10` keep their digits.
  const document = yaml.parseDocument(text, { schema: "failsafe" });
  const list = document.get("allow", true);
  const last = yaml.isSeq(list) && !list.flow ? list.items.at(-1) : undefined;
  if (!yaml.isSeq(list) || !list.range || !yaml.isNode(last) || !last.range)
    return rewritten(yaml, document, lines).replace(/\r?\n/g, ending);
  const [start] = list.range;
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const lineEnd = text.indexOf("\n", last.range[1] - 1);
  const before = lineEnd < 0 ? text + ending : text.slice(0, lineEnd + 1);
  return before + lines.map((line) => indent + line + ending).join("") + text.slice(before.length);
}
