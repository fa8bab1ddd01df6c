/** Builds the material that a mediator is shown. All of it is untrusted text, and an assessment signs its hash. */

import { closedOptions } from "../core/base/options.js";
import { Refusal } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";
import { sha256 } from "../core/crypto/hash.js";
import { type Document, toJson } from "../core/json/input.js";
import type { Json } from "../core/json/value.js";
import { writeSorted } from "../core/json/write.js";
import { callSubject, claimSubject } from "../core/statements/assessment.js";
import { openToken } from "../core/verify/authenticate.js";

export const MATERIAL_BYTES = 2 ** 20;

export type Question = (
  | { readonly claim: string }
  | { readonly action: string; readonly args?: unknown; readonly token?: Document }
) & {
  /** Whatever led to the claim or call, such as a conversation, a ticket or a tool's output. */
  readonly context?: readonly string[];
  /** What the agent was asked to do. This is not signed, and the mediator also sees the token's signed intents. */
  readonly intent?: string;
};

export type Matter = { readonly claim: string } | { readonly call: { readonly action: string; readonly args: Json } };

export interface Material {
  readonly matter: Matter;
  readonly subject: string;
  /** The id of the token that a call is assessed under. */
  readonly token: string | null;
  /** `text` is the material as one line of JSON, and `hash` is the hash of that line. */
  readonly text: string;
  readonly hash: string;
}

/** Writes JSON that every reader sees as one line, with nothing hidden in it. */
export const oneLine = (value: Json): string => escapeControls(writeSorted(value));

const checkQuestion = closedOptions<
  Partial<Record<"claim" | "action" | "args" | "token" | "context" | "intent", unknown>>
>("the question", { claim: "any", action: "any", args: "any", token: "any", context: "list", intent: "any" });

/** Material past the limit is refused and never cut, since the part left out could be the part that matters. */
export function materialOf(question: Question): Material {
  checkQuestion(question);
  const chain = "token" in question && question.token !== undefined ? openToken(question.token) : undefined;
  const matter: Matter =
    "claim" in question
      ? { claim: question.claim }
      : { call: { action: question.action, args: question.args === undefined ? {} : toJson(question.args) } };
  const signed_intents = chain?.links.flatMap(({ number, caveats }) =>
    caveats.flatMap((caveat) => (caveat.type === "intent" ? [{ link: number, words: caveat.value }] : [])),
  );
  const text = oneLine({ ...matter, context: question.context ?? [], stated_intent: question.intent, signed_intents });
  if (Buffer.byteLength(text) > MATERIAL_BYTES) {
    throw new Refusal("usage", `the material is larger than the limit of ${MATERIAL_BYTES / 2 ** 20} MiB`, {
      hint: "give only the context that bears on it",
    });
  }
  const subject = "claim" in matter ? claimSubject(matter.claim) : callSubject(matter.call.action, matter.call.args);
  return { matter, subject, token: chain?.leaf.id ?? null, text, hash: sha256(text) };
}
