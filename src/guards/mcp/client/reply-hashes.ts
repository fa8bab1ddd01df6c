/** The hashes by which a later call cites a reply. */

import { sha256 } from "../../../core/crypto/hash.js";
import { field, isList, type Json } from "../../../core/json/value.js";
import type { Reply } from "../protocol/rpc.js";
import { replyHash } from "../protocol/spelling.js";

const MOST_BLOCKS = 16;

/** The hash of a block's own bytes, which for a file read whole is the hash of that file. */
function blockHash(block: Json): string | undefined {
  const inner = field(block, "resource") ?? field(block, "content") ?? block;
  const text = field(inner, "text");
  const encoded = field(inner, "blob") ?? field(inner, "data");
  if (typeof text === "string") return sha256(text);
  return typeof encoded === "string" ? sha256(Buffer.from(encoded, "base64")) : undefined;
}

export function hashesOf(reply: Reply): string[] {
  const blocks = ["content", "contents", "messages"].map((name) => field(reply.result, name)).find(isList) ?? [];
  return [replyHash(reply), ...blocks.slice(0, MOST_BLOCKS).flatMap((block) => blockHash(block) ?? [])];
}
