/** What an agent has seen and what it holds to be so, which each of its calls then relies on. */

import { LIMITS } from "../../core/base/limits.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { Document } from "../../core/json/input.js";
import { isList, isObject, type Json } from "../../core/json/value.js";
import { type Belief, openBelief } from "../../core/statements/belief.js";
import { Citations } from "../../gate/citations.js";
import type { Warn } from "../../gate/step.js";

/** Leaves room among a call's inputs for its beliefs, its run and a token that it hands over. */
const ROOM = LIMITS.inputs - LIMITS.statements - 2;

/** Text and bytes are hashed as they are, so that `audit trace` finds them from a file, and anything else as JSON. */
export function hashOfResult(value: unknown): string | null {
  if (typeof value === "string" || value instanceof Uint8Array) return sha256(value);
  try {
    return sha256(JSON.stringify(value));
  } catch {
    return null;
  }
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return isList(value) ? value.flatMap(textsIn) : isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

export class Knowledge {
  readonly citations: Citations;
  private readonly beliefs = new Map<string, Belief>();

  constructor(
    warn: Warn,
    private readonly parent?: Knowledge,
  ) {
    this.citations = new Citations(warn, parent?.citations);
  }

  hold(document: Document): void {
    const belief = openBelief(document);
    this.beliefs.set(belief.id, belief);
  }

  /** What a call with these arguments cites, and the beliefs that claim one of its values. */
  behind(args: Json, which: "current" | "latest"): { readonly inputs: string[]; readonly beliefs: Document[] } {
    const held = this.held();
    const texts = new Set(held.length > 0 ? textsIn(args) : []);
    const beliefs = held.filter(({ claim }) => texts.has(claim)).sort((a, b) => b.expiresAt - a.expiresAt);
    return {
      inputs: this.citations[which](ROOM),
      beliefs: beliefs.slice(0, LIMITS.statements).map(({ wire }) => wire),
    };
  }

  private held(): Belief[] {
    return [...this.beliefs.values(), ...(this.parent?.held() ?? [])];
  }
}
