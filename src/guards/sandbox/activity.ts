/** What a run's program asked of the gate. It is counted as it happens, since a served gate shows a holder no records. */

import { clip, type Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import { field, type Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import type { Admission, Attempt, Gatekeeper } from "../../gate/gatekeeper.js";

export type StoppedCall = {
  /** Such as `shell git push`, with any secret masked. */
  readonly call: string;
  /** Why it was refused, or what became of it if it waited. */
  readonly end: string;
};

export type Activity = {
  readonly calls: { readonly allowed: number; readonly waited: number; readonly refused: number };
  /** The first few. */
  readonly waited: readonly StoppedCall[];
  readonly refused: readonly StoppedCall[];
  /** Those to which a request was let through. */
  readonly hosts: readonly string[];
};

const MOST_LISTED = 20;

function inBrief(action: string, given: Json): string {
  const { args } = maskedForShow(given, null);
  const texts = (...names: string[]): string[] =>
    names.map((name) => field(args, name)).filter((value) => typeof value === "string");
  const words = action === "fetch" ? texts("method", "url") : texts("command", "path", "name", "tool").slice(0, 1);
  const brief = [action, ...words].join(" ").replace(/\s+/g, " ");
  // The end of a path has its file's name.
  return brief.length > 80 && texts("path").length > 0
    ? `${action} …${brief.slice(-70).toWellFormed()}`
    : clip(brief, 80);
}

function causeOf({ message, details: { caveat } }: Refusal, args: Json): string {
  if (!caveat?.type.endsWith("entries")) return clip(maskedForShow(args, message).message, 120);
  return caveat.allows.startsWith("deny ") ? clip(caveat.allows, 120) : "no entry of the grant allows it";
}

export class ActivityWatch {
  private allowed = 0;
  private refusals = 0;
  private readonly waited = new Map<string, StoppedCall>();
  private readonly refused = new Map<string, StoppedCall>();
  private readonly hosts = new Set<string>();

  /** The same gate, with each verdict counted. */
  around(gate: Gatekeeper): Gatekeeper {
    return {
      keepsOrder: gate.keepsOrder,
      admit: async (attempt) => {
        const admission = await gate.admit(attempt);
        if (attempt.via !== "run") this.note(attempt, admission);
        return admission;
      },
      admitUnauthenticated: (call) => gate.admitUnauthenticated(call),
      recordOutcome: (of, outcome, ticket) => gate.recordOutcome(of, outcome, ticket),
      stopOf: gate.stopOf?.bind(gate),
    };
  }

  get activity(): Activity {
    return {
      calls: { allowed: this.allowed, waited: this.waited.size, refused: this.refusals },
      waited: [...this.waited.values()].slice(0, MOST_LISTED),
      refused: [...this.refused.values()],
      hosts: [...this.hosts],
    };
  }

  private note({ call: { action = "", args = null } = {}, via }: Attempt, admission: Admission): void {
    const key = sha256(writeJson([action, args]));
    const request = this.waited.get(key);
    if (admission.ok) {
      this.allowed++;
      if (request) this.waited.set(key, { ...request, end: "approved" });
      const url = via === "request" ? URL.parse(String(field(args, "url"))) : null;
      if (url) this.hosts.add(url.host);
      return;
    }
    const { error } = admission;
    const call = inBrief(action, args);
    if (error.kind === "NeedsHuman") {
      this.waited.set(key, { call, end: "left waiting" });
      return;
    }
    this.refusals++;
    if (request && error.code === "denied") this.waited.set(key, { call, end: "denied" });
    else if (this.refused.size < MOST_LISTED) this.refused.set(call, { call, end: causeOf(error, args) });
  }
}
