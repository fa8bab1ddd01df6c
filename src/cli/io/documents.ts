/** Reading signed documents. What is wrong inside one is a refusal; a file that cannot be read is "cannot decide". */

import {
  attempt,
  type Chain,
  expand,
  type Json,
  openToken,
  parseJson,
  Refusal,
  toCompact,
  usage,
  within,
} from "../../core/index.js";
import { decode, isInline, nameOf, readInput } from "../../system/index.js";
import { toggle } from "../framework/flag.js";
import { recognise } from "./file-kind.js";
import { jsonLine } from "./output.js";

export const COMPACT_FLAG = { compact: toggle("write the compact form, for an environment variable or a header") };

/** A token or a proof as it is written out, and what `--json` says of it besides the value itself. */
export function written(document: object, { compact }: { compact?: boolean }): { line: string; compact?: string } {
  const form = compact ? toCompact(document) : undefined;
  return { line: form ? `${form}\n` : jsonLine(document), compact: form };
}

/** The bytes of a file, of stdin, or of a compact form that was given in place of a file's name. */
export async function readNamed(path: string): Promise<Buffer> {
  if (path === "") throw usage("a file's name is empty", "is it a shell variable that was never set?");
  return isInline(path) ? Buffer.from(path) : readInput(path);
}

export const textOf = (bytes: Buffer): string => expand(decode(bytes));

/** A document's JSON text, or why it has none, so that a gate can record that too. */
export async function readPresented(path: string): Promise<string | Refusal> {
  const bytes = await readNamed(path);
  const other = recognise(bytes);
  return other ? new Refusal("malformed", `this is ${other}, not a token or a proof`) : attempt(() => textOf(bytes));
}

export async function readDocumentWith<T>(path: string, open: (text: string) => T): Promise<T> {
  const text = await readPresented(path);
  return within(nameOf(path), () => {
    if (text instanceof Refusal) throw text;
    return open(text);
  });
}

export const readToken = (path: string): Promise<Chain> => readDocumentWith(path, openToken);
export const readValue = (path: string): Promise<Json> => readDocumentWith(path, (text) => parseJson(text));
