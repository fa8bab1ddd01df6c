import { compress, expand } from "./compact.js";
import { readsBackNatively } from "./native.js";
import { parseJson } from "./parse.js";
import type { Json } from "./value.js";
import { writeJson } from "./write.js";

/** A signed document, as JSON text, compact text or a value. Text is safest, because no other parser has touched it. */
export type Document = string | object;

/** A private copy of a caller's value, held to the same rules and limits as text. */
export function toJson(value: unknown): Json {
  return parseJson(writeJson(value as Json));
}

/** Refuses what `toJson` refuses, and usually without the cost of a copy. */
export function checkJson(value: unknown): void {
  if (!readsBackNatively(value)) toJson(value);
}

export function documentText(document: Document): string {
  return typeof document === "string" ? expand(document) : writeJson(document as Json);
}

export function readDocument(document: Document): Json {
  return parseJson(documentText(document));
}

/** The one-line form of a token or a proof. Key order and number text are kept, so a peer's signatures still hold. */
export function toCompact(document: Document): string {
  return compress(writeJson(readDocument(document)));
}
