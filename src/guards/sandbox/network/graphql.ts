/** Tells a GraphQL request that holds only queries from any other. */

import { isUtf8 } from "node:buffer";
import { attempt, Refusal } from "../../../core/base/refusal.js";
import { parseJson } from "../../../core/json/parse.js";
import { isObject } from "../../../core/json/value.js";
import type { Body } from "./bodies.js";

const MOST_BYTES = 1024 * 1024;
const MOST_TOKENS = 50_000;

/** Any other field, such as the id of a stored operation, may choose what the server runs. */
const FIELDS = ["query", "variables", "operationName"];

/** Parsers disagree on whether these end a comment. */
const ODD_BREAKS = /[^\P{Cc}\t\n\r]|[\u2028\u2029]|\r(?!\n)/u;

async function holdsOnlyQueries(document: unknown): Promise<boolean> {
  if (typeof document !== "string" || ODD_BREAKS.test(document)) return false;
  const { parse } = await import("graphql/language/parser.js");
  try {
    const { definitions } = parse(document, { noLocation: true, maxTokens: MOST_TOKENS });
    const operations = definitions.filter(({ kind }) => kind !== "FragmentDefinition");
    return operations.length > 0 && operations.every((one) => "operation" in one && one.operation === "query");
  } catch {
    return false;
  }
}

export async function bodyOnlyQueries(body: Body): Promise<boolean> {
  if (body.bytes > MOST_BYTES) return false;
  const bytes = body.start();
  const request = isUtf8(bytes) && attempt(() => parseJson(bytes.toString(), MOST_BYTES));
  if (request instanceof Refusal || !isObject(request)) return false;
  const { query, variables = null, operationName = null } = request;
  if (!Object.keys(request).every((name) => FIELDS.includes(name))) return false;
  if (variables !== null && !isObject(variables)) return false;
  if (operationName !== null && typeof operationName !== "string") return false;
  return holdsOnlyQueries(query);
}

export async function urlOnlyQueries(parameters: URLSearchParams): Promise<boolean> {
  const names = [...parameters.keys()];
  if (new Set(names).size < names.length || !names.every((name) => FIELDS.includes(name))) return false;
  return holdsOnlyQueries(parameters.get("query"));
}

/** For a URL at any path, since a server may keep its GraphQL anywhere. */
export function mayMutate(parameters: URLSearchParams): boolean {
  return parameters.getAll("query").some((text) => /\bmutation\b/.test(text) && text.includes("{"));
}
