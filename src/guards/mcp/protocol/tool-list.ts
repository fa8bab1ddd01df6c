/**
 * Keeps a server's list of tools. The relay fetches the list itself, because it cannot rely on what a client was shown.
 */

import { Refusal } from "../../../core/base/refusal.js";
import { isList, isNumber, isObject, type Json, type JsonObject } from "../../../core/json/value.js";
import { metaOf, type Request, reserved, versionOf } from "./rpc.js";
import { writeMessage } from "./spelling.js";

export type Query = (method: string, params: JsonObject) => Promise<JsonObject>;

/** The server answered a query with an error. */
export class Declined extends Refusal {}

interface Listing {
  readonly tools: ReadonlyMap<string, JsonObject>;
  /** How long it may be relied on, in milliseconds. */
  readonly ttl: number;
}

const MOST_PAGES = 1000;
/** A server does not have to say when its tools change, so a list is kept for at most this many milliseconds. */
const LONGEST_HELD = 60_000;

export async function listTools(query: Query, _meta?: JsonObject): Promise<Listing> {
  const tools = new Map<string, JsonObject>();
  const followed = new Set<string>();
  let cursor: Json | undefined;
  let ttl = LONGEST_HELD;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const page: JsonObject | undefined = await query("tools/list", { cursor, _meta }).catch((error: unknown) => {
      // Some servers mean the end by an empty cursor. Asked for it, they refuse it or start again.
      if (cursor === "" && error instanceof Declined) return undefined;
      throw error;
    });
    if (!page) return { tools, ttl };
    for (const tool of isList(page.tools) ? page.tools : []) {
      if (isObject(tool) && typeof tool.name === "string") tools.set(tool.name, tool);
    }
    if (_meta) ttl = Math.min(ttl, isNumber(page.ttlMs) ? Number(page.ttlMs) : 0);
    cursor = page.nextCursor;
    if ((!cursor && cursor !== "") || followed.has(writeMessage(cursor))) return { tools, ttl };
    followed.add(writeMessage(cursor));
  }
  throw new Refusal("server_unavailable", `the server's list of tools has more than ${MOST_PAGES} pages`);
}

const ENVELOPE = ["protocolVersion", "clientInfo", "clientCapabilities"].map(reserved);

export class ToolList {
  private held: { readonly tools: Listing["tools"]; readonly until: number } | undefined;
  private changes = 0;

  constructor(private readonly query: Query) {}

  forget(): void {
    this.held = undefined;
    this.changes++;
  }

  /** What `find` would give, if it would not have to ask the server. */
  known(call: Request, stale = false): JsonObject | undefined {
    const { held } = this;
    return held && (stale || Date.now() < held.until) ? held.tools.get(call.params?.name as string) : undefined;
  }

  /** Finds the tool that `call` names, if the server lists it. With `stale`, an expired list is good enough. */
  async find(call: Request, stale = false): Promise<JsonObject | undefined> {
    const known = this.known(call, stale);
    if (known) return known;
    const envelope = Object.fromEntries(ENVELOPE.map((key) => [key, metaOf(call, key)]));
    const changes = this.changes;
    const { tools, ttl } = await listTools(this.query, versionOf(call) === undefined ? undefined : envelope);
    if (changes === this.changes) this.held = { tools, until: Date.now() + ttl };
    return tools.get(call.params?.name as string);
  }
}
