/** The parts of a message that revision 2026-07-28 repeats in HTTP headers. They are only ever made from the body. */
import type { IncomingHttpHeaders } from "node:http";
import { LIMITS } from "../../../core/base/limits.js";
import { compare } from "../../../core/json/decimal.js";
import { field, isNumber, type Json } from "../../../core/json/value.js";
import { CALL, isRequest, type Message, versionOf } from "../protocol/rpc.js";
import { propertiesOf } from "../protocol/schema.js";

export const SESSION = "mcp-session-id";
export const VERSION = "mcp-protocol-version";
export const EVENT_STREAM = "text/event-stream";

const FIRST_STATELESS = "2026-07-28";
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const DECIMAL = /^-?\d{1,100}(?:\.\d{1,100})?$/;
const WRAPPED = /^=\?base64\?(.*)\?=$/s;

const wrapped = (text: string): string => `=?base64?${Buffer.from(text).toString("base64")}?=`;
const encoded = (text: string): string =>
  /^[ -~]+$/.test(text) && text.trim() === text && !WRAPPED.test(text) ? text : wrapped(text);

const spells = (header: unknown, text: string | undefined): boolean =>
  text !== undefined &&
  (header === wrapped(text) || (header === text && /^[\t -~]*$/.test(text) && !WRAPPED.test(text)));

function nameOf({ method = "", params = {} }: Message): Json | undefined {
  if (method === CALL || method === "prompts/get") return params.name;
  return method === "resources/read" ? params.uri : method.startsWith("tasks/") ? params.taskId : undefined;
}

function standardHeaders(message: Message): [string, string | undefined][] {
  const values = { [VERSION]: versionOf(message), "mcp-method": message.method, "mcp-name": nameOf(message) };
  return Object.entries(values).map(([name, value]) => [name, typeof value === "string" ? value : undefined]);
}

/** The header that the schema names for each argument, and the argument's value if the call gives one. */
function argumentHeaders(schema: Json | undefined, given: Json | undefined, depth = 0): [string, Json | undefined][] {
  if (depth > LIMITS.nesting) return [];
  return Object.entries(propertiesOf(schema)).flatMap(([key, property]): [string, Json | undefined][] => {
    const name = field(property, "x-mcp-header");
    const value = field(given, key);
    if (typeof name === "string" && HEADER_NAME.test(name)) return [[`mcp-param-${name.toLowerCase()}`, value]];
    return argumentHeaders(property, value, depth + 1);
  });
}

const headersOfCall = (call: Message, tool: Json | undefined): [string, Json | undefined][] =>
  argumentHeaders(field(tool, "inputSchema"), call.params?.arguments);

/** Null, a list, an object and a number past 2^53 have no form in a header. */
function textOf(value: Json | undefined): string | undefined {
  if (isNumber(value)) return Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER ? String(Number(value)) : undefined;
  return typeof value === "string" || typeof value === "boolean" ? String(value) : undefined;
}

export function mirroredHeaders(message: Message, tool: Json | undefined): Record<string, string> {
  const all = [
    ...standardHeaders(message),
    ...headersOfCall(message, tool).map(([name, value]) => [name, textOf(value)]),
  ];
  return Object.fromEntries(all.flatMap(([name, text]) => (text === undefined ? [] : [[name, encoded(text)]])));
}

/** Why a call's `Mcp-Param-*` headers are not its arguments. Headers that the tool does not name are ignored. */
export function argumentMismatch(
  headers: IncomingHttpHeaders,
  call: Message,
  tool: Json | undefined,
): string | undefined {
  for (const [name, value] of headersOfCall(call, tool)) {
    const given = headers[name];
    const text = textOf(value);
    if (given === undefined && text === undefined) continue;
    if (given === undefined) return `the ${name} header is missing`;
    const sameNumber = isNumber(value) && DECIMAL.test(String(given)) && compare(String(given), value) === 0;
    if (!sameNumber && !spells(given, text)) return `the ${name} header does not match the body`;
  }
  return undefined;
}

export function isStateless(headers: IncomingHttpHeaders, message: Message): boolean {
  return versionOf(message) !== undefined || String(headers[VERSION] ?? "") >= FIRST_STATELESS;
}

/** Why the headers and the body are not one request. Before 2026-07-28 the headers are optional, and must still be true. */
export function headerMismatch(headers: IncomingHttpHeaders, message: Message): string | undefined {
  const required = isStateless(headers, message) && isRequest(message);
  for (const [name, text] of standardHeaders(message)) {
    const given = headers[name];
    if (given === undefined ? !required || text === undefined : name === VERSION && !required) continue;
    if (given === undefined) return `the ${name} header is missing`;
    if (text === undefined && name === "mcp-name") continue;
    if (!spells(given, text)) {
      return `the ${name} header does not match the body`;
    }
  }
  return undefined;
}
