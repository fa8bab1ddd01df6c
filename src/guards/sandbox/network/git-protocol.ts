/** Reads what git sends over HTTP: whether a body only asks for objects, and which refs a push changes. */

import { isUtf8 } from "node:buffer";
import { gunzipSync, type Zlib } from "node:zlib";
import { Refusal } from "../../../core/base/refusal.js";
import { type Body, READ_BYTES } from "./bodies.js";

const FLUSH = 0;
const DELIMITER = 1;

/** A line without its newline, or one of the two marks. */
type Packet = string | typeof FLUSH | typeof DELIMITER;

const ID = "(?:[0-9a-f]{40}|[0-9a-f]{64})";
const WORD = "[!-~]+";

const FETCH_LINE = new RegExp(
  `^(?:${[
    "command=(?:ls-refs|fetch|bundle-uri)",
    `(?:agent|object-format|session-id|promisor-remote)=${WORD}`,
    `want ${ID}(?: [ -~]*)?`,
    `(?:have|shallow) ${ID}`,
    "(?:deepen|deepen-since) \\d+",
    "(?:deepen-not|filter|ref-prefix|want-ref|packfile-uris) [^\\p{Cc} ]*",
    "done|peel|symrefs|unborn|thin-pack|no-progress|include-tag|ofs-delta|deepen-relative|sideband-all|wait-for-done",
  ].join("|")})$`,
  "u",
);
const SHALLOW = new RegExp(`^shallow ${ID}$`);
const UPDATE = new RegExp(`^${ID} (${ID}) (refs/[^\\p{Cc} ]+)(?:\\0[ -~]*)?$`, "u");

/** Gives undefined, and ends, at bytes that are no packet. */
function* packetsIn(bytes: Buffer): Generator<Packet | undefined> {
  let at = 0;
  while (at < bytes.length) {
    const head = bytes.toString("latin1", at, at + 4);
    const length = /^[0-9a-f]{4}$/.test(head) ? Number.parseInt(head, 16) : -1;
    if (length === FLUSH || length === DELIMITER) {
      yield length;
      at += 4;
      continue;
    }
    const line = bytes.subarray(at + 4, at + length);
    if (length <= 4 || at + length > bytes.length || !isUtf8(line)) return yield undefined;
    yield line.toString().replace(/\n$/, "");
    at += length;
  }
}

/** Git compresses a long list of wants and haves. Undefined if the body is not exactly what its encoding says. */
function decoded(body: Body, encoding: string | undefined): Buffer | undefined {
  if (encoding === undefined) return body.start();
  if (encoding !== "gzip") return undefined;
  try {
    const options = { maxOutputLength: READ_BYTES, info: true };
    const { buffer, engine } = gunzipSync(body.start(), options) as unknown as { buffer: Buffer; engine: Zlib };
    return engine.bytesWritten === body.bytes ? buffer : undefined;
  } catch {
    return undefined;
  }
}

export function onlyFetches(body: Body, encoding: string | undefined): boolean {
  const bytes = body.bytes <= READ_BYTES ? decoded(body, encoding) : undefined;
  if (!bytes?.length) return false;
  for (const packet of packetsIn(bytes)) {
    if (packet === undefined || (typeof packet === "string" && !FETCH_LINE.test(packet))) return false;
  }
  return true;
}

/** `deletes` is there only if the push deletes some of its `refs`. */
export type Push = { readonly refs: readonly string[]; readonly deletes?: readonly string[] };

/** Throws a refusal for a push that it cannot read, since a rule that denies a ref would miss it. */
export function pushIn(body: Body, encoding: string | undefined): Push {
  const refs: string[] = [];
  const deletes: string[] = [];
  for (const packet of packetsIn(decoded(body, encoding) ?? Buffer.alloc(0))) {
    if (packet === FLUSH) return deletes.length > 0 ? { refs, deletes } : { refs };
    if (typeof packet !== "string") break;
    if (SHALLOW.test(packet)) continue;
    const [, id, ref] = UPDATE.exec(packet) ?? [];
    if (!id || !ref) break;
    refs.push(ref);
    if (/^0+$/.test(id)) deletes.push(ref);
  }
  throw new Refusal(
    "malformed",
    "the gate cannot read which refs this push changes: it is signed, or not as git writes it",
  );
}
