/** The parts of a message that revision 2026-07-28 repeats in HTTP headers. They are only ever made from the body. */
import type { IncomingHttpHeaders } from "node:http";
import { field, isScalar, type Json } from "../../../core/json/value.js";
import { CALL, isRequest, type Message, versionOf } from "../protocol/rpc.js";
import { propertiesOf } from "../protocol/tool-list.js";

export const SESSION = "mcp-session-id";
export const VERSION = "mcp-protocol-version";
export const EVENT_STREAM = "text/event-stream";

const FIRST_STATELESS = "2026-07-28";
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const WRAPPED = /^=\?base64\?(.*)\?=$/s;

const wrapped = (text: string): string => `=?base64?${Buffer.from(text).toString("base64")}?=`;
const encoded = (text: string): string =>
  /^[ -~]+$/.test(text) && text.trim() === text && !WRAPPED.test(text) ? text : wrapped(text);

function nameOf({ method = "", params = {} }: Message): Json | undefined {
  if (method === CALL || method === "prompts/get") return params.name;
  return method === "resources/read" ? params.uri : method.startsWith("tasks/") ? params.taskId : undefined;
}

function standardHeaders(message: Message): [string, string | undefined][] {
  const values = { [VERSION]: versionOf(message), "mcp-method": message.method, "mcp-name": nameOf(message) };
  return Object.entries(values).map(([name, value]) => [name, typeof value === "string" ? value : undefined]);
}

function argumentHeaders(schema: Json | undefined, given: Json | undefined): [string, string][] {
  return Object.entries(propertiesOf(schema)).flatMap(([key, property]): [string, string][] => {
    const [name, value] = [field(property, "x-mcp-header"), field(given, key)];
    if (!isScalar(value)) return value === undefined ? [] : argumentHeaders(property, value);
    return value !== null && typeof name === "string" && HEADER_NAME.test(name)
      ? [[`mcp-param-${name}`, String(value)]]
      : [];
  });
}

export function mirroredHeaders(message: Message, tool: Json | undefined): Record<string, string> {
  const all = [...standardHeaders(message), ...argumentHeaders(field(tool, "inputSchema"), message.params?.arguments)];
  return Object.fromEntries(all.flatMap(([name, text]) => (text === undefined ? [] : [[name, encoded(text)]])));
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
    if (text === undefined || (given !== encoded(text) && given !== wrapped(text))) {
      return `the ${name} header does not match the body`;
    }
  }
  return undefined;
}
