/** The `fetch` call that a request comes to. Whatever is not known to be a read is a write. */

import type { RequestInfo } from "@anthropic-ai/sandbox-runtime/dist/sandbox/request-filter.js";
import { Refusal } from "../../../core/base/refusal.js";
import type { Bodies, Body } from "./bodies.js";
import { onlyFetches, type Push, pushIn } from "./git-protocol.js";
import { bodyOnlyQueries, mayMutate, urlOnlyQueries } from "./graphql.js";
import { ambiguous, checkHeaders, foldHeader, plainPath } from "./target.js";

export type FetchArgs = Partial<Push> & {
  readonly url: string;
  readonly method: string;
  readonly writes: boolean;
  /** The methods that a header or the query asks the server to use instead. */
  readonly overrides?: readonly string[];
  readonly sha256?: string;
  readonly bytes?: number;
  readonly sandboxed: true;
};

/** A request's head, read once. */
export interface Head {
  readonly method: string;
  readonly url: URL;
  /** The path and query, as the server will get them. */
  readonly target: string;
  /** By folded name. The values of several spellings are joined. */
  readonly headers: ReadonlyMap<string, string>;
  /** Whether the program sent it over TLS. */
  readonly isSecure: boolean;
}

const READING = ["GET", "HEAD", "OPTIONS"];
const OVERRIDE = /^(?:x-(?:http-)?method(?:-override)?|(?:http-)?method-override|-method|\$httpmethod)(?:\[|$)/;
const JSON_TYPE = /^application\/json(?: *; *charset="?utf-8"?)?$/i;

export function headOf(request: Request, info: RequestInfo): Head {
  const url = new URL(request.url);
  const headers = new Map<string, string>();
  for (const [spelled, value] of request.headers) {
    const name = foldHeader(spelled);
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  const target = info.requestTarget ?? url.pathname + url.search;
  return { method: request.method, url, target, headers, isSecure: info.scheme === "https" };
}

/** Some servers also part a query at `;`. */
export const parametersOf = ({ search }: URL): URLSearchParams => new URLSearchParams(search.replaceAll(";", "&"));

/** What is recorded of a request that was refused before it could be read. */
export function unreadArgs({ method, url, target }: Head): FetchArgs {
  return { url: url.origin + target, method, writes: true, sandboxed: true };
}

function overridesIn({ headers, url }: Head): string[] {
  const named = [...headers, ...(url.search ? parametersOf(url) : [])];
  return named
    .filter(([name]) => OVERRIDE.test(foldHeader(name.trim())))
    .map(([, value]) => value.trim().toUpperCase());
}

async function urlOnlyReads({ url }: Head, path: string): Promise<boolean> {
  if (!url.search) return true;
  const parameters = parametersOf(url);
  return /\/graphql\/?$/i.test(path) ? urlOnlyQueries(parameters) : !mayMutate(parameters);
}

async function postOnlyReads({ method, target, headers }: Head, path: string, body: Body): Promise<boolean> {
  if (method !== "POST" || target.includes("?") || /[?#]/.test(path)) return false;
  const type = headers.get("content-type") ?? "";
  const encoding = headers.get("content-encoding");
  if (target.endsWith("/git-upload-pack"))
    return type === "application/x-git-upload-pack-request" && onlyFetches(body, encoding);
  return target.endsWith("/graphql") && JSON_TYPE.test(type) && encoding === undefined && bodyOnlyQueries(body);
}

function isPush({ headers }: Head, path: string): boolean {
  return /\/git-receive-pack\/?(?:$|[?#])/i.test(path) || /git-receive-pack/i.test(headers.get("content-type") ?? "");
}

/** It rejects with a refusal if the request cannot be judged. */
export async function argsOf(request: Request, info: RequestInfo, head: Head, bodies: Bodies): Promise<FetchArgs> {
  const path = plainPath(head.target.split("?", 1)[0] as string);
  if (info.requestTargetIsAmbiguous) throw ambiguous("it changes when it is normalised");
  checkHeaders(head.headers);
  if (await info.unshownBody?.())
    throw new Refusal("malformed", `the gate cannot see the body of a ${head.method} request, so it may have none`);
  const write = unreadArgs(head);
  const overrides = overridesIn(head);
  const isPlain = overrides.length === 0;
  if (isPlain && READING.includes(head.method) && (await urlOnlyReads(head, path))) return { ...write, writes: false };
  const body = await bodies.read(request);
  if (isPlain && (await postOnlyReads(head, path, body))) return { ...write, writes: false };
  const push = isPush(head, path) ? pushIn(body, head.headers.get("content-encoding")) : undefined;
  return { ...write, ...(!isPlain && { overrides }), ...push, sha256: body.sha256, bytes: body.bytes };
}
