/**
 * What a client has been shown, to be signed into its next call. A recorded call stands for all that it cited, so
 * the list stays short however long the connection, and a trace still finds everything through it.
 */

import { LIMITS } from "../../../core/base/limits.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { field, isList, type Json } from "../../../core/json/value.js";
import type { Reply } from "../protocol/rpc.js";
import { replyHash } from "../protocol/spelling.js";

const MOST_HELD = 16 * LIMITS.inputs;
const MOST_BLOCKS = 16;

/** The hash of a block's own bytes, which for a file read whole is the hash of that file. */
function blockHash(block: Json): string | undefined {
  const inner = field(block, "resource") ?? field(block, "content") ?? block;
  const text = field(inner, "text");
  const encoded = field(inner, "blob") ?? field(inner, "data");
  if (typeof text === "string") return sha256(text);
  return typeof encoded === "string" ? sha256(Buffer.from(encoded, "base64")) : undefined;
}

function hashesOf(reply: Reply): string[] {
  const blocks = ["content", "contents", "messages"].map((name) => field(reply.result, name)).find(isList) ?? [];
  return [replyHash(reply), ...blocks.slice(0, MOST_BLOCKS).flatMap((block) => blockHash(block) ?? [])];
}

export class Citations {
  private readonly calls = new Set<string>();
  private readonly results = new Set<string>();
  private warned = false;

  constructor(private readonly warn: (message: string) => void) {}

  /** The inputs of the next call. What does not fit waits for a later one. */
  current(): string[] {
    const all = [...this.calls, ...this.results];
    if (all.length > LIMITS.inputs && !this.warned) {
      this.warned = true;
      this.warn(`more than ${LIMITS.inputs} results await citing, so a trace may miss some of this client's calls`);
    }
    return all.slice(0, LIMITS.inputs);
  }

  shown(reply: Reply): void {
    for (const hash of hashesOf(reply)) this.hold(this.results, hash);
  }

  /** A gate allowed this call, so its record holds these inputs. */
  recorded(invocation: string, inputs: readonly string[]): void {
    for (const input of inputs) if (!this.calls.delete(input)) this.results.delete(input);
    this.hold(this.calls, invocation);
  }

  private hold(hashes: Set<string>, hash: string): void {
    if (hashes.add(hash).size > MOST_HELD) hashes.delete(hashes.values().next().value as string);
  }
}
