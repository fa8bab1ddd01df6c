/** Edits to JSON that may have comments. Every character outside the edit stays where it is. */

import type { JSONPath, Node } from "jsonc-parser";
import { jsonc } from "../agents/inside/settings-files.js";
import type { Json } from "../core/json/value.js";

export const nodeAt = (text: string, path: JSONPath): Node | undefined => {
  const top = jsonc().parseTree(text);
  return top && jsonc().findNodeAtLocation(top, path);
};

/** Each comment's place and length. */
export function commentsIn(text: string): { offset: number; length: number }[] {
  const comments: { offset: number; length: number }[] = [];
  jsonc().visit(text, { onComment: (offset, length) => void comments.push({ offset, length }) });
  return comments;
}

/** Puts spaces for comments, so that every line and column stays. */
export function withoutComments(text: string): string {
  return commentsIn(text).reduce((rest, { offset, length }) => {
    const blank = text.slice(offset, offset + length).replace(/[^\r\n]/g, " ");
    return rest.slice(0, offset) + blank + rest.slice(offset + length);
  }, text);
}

const endOf = ({ offset, length }: Node): number => offset + length;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";

/** Adds a value at the end of the list at `path`, or under `key` in the object there. It follows any comment at that end. */
export function withLast(text: string, path: JSONPath, value: Json, key?: string): string {
  const parent = nodeAt(text, path) as Node;
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const newline = (text.includes("\r\n") ? "\r\n" : "\n") + indentAt(text, parent.offset);
  const entry = (key === undefined ? "" : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, step);
  const closing = endOf(parent) - 1;
  const at = text.slice(0, closing).trimEnd().length;
  const last = parent.children?.at(-1);
  const before = last ? `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}` : text.slice(0, at);
  const after = text.slice(at, closing).includes("\n") ? text.slice(at) : newline + text.slice(closing);
  return before + `\n${entry}`.replaceAll("\n", newline + step) + after;
}

/** Takes out the item or the property at `path`, with its comma. The comments around it stay. */
export function without(text: string, path: JSONPath): string {
  const value = nodeAt(text, path) as Node;
  const node = value.parent?.type === "property" ? value.parent : value;
  const bare = withoutComments(text);
  const next = bare.length - bare.slice(endOf(node)).trimStart().length;
  const previous = bare.slice(0, node.offset).trimEnd().length - 1;
  const comma = [next, previous].find((at) => bare[at] === ",");
  const cut = (from: number, to?: number): string =>
    comma !== undefined && comma >= from && comma < (to ?? text.length)
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = cut(0, node.offset);
  const after = cut(endOf(node));
  // Its line goes too, unless something else is on it.
  return /^[ \t]*\r?\n/.test(after) ? before.replace(/\r?\n[ \t]*$/, "") + after : before + after;
}
