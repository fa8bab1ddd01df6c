/** The command that answers a waiting call, with the flags that lead to its gate from any folder. */

import { resolve } from "node:path";
import { type Did, type Document, Refusal, readDocument, underOwnRoot } from "../../core/index.js";
import type { GuardHandle } from "../../gate/handle/index.js";
import { isKeyName, type KeyReference, keyFileOf, looksSecret } from "../../keys/index.js";
import { databaseUrl } from "../../ledger/index.js";
import { whoCanAllow } from "../../oversight/index.js";
import { homeLedger, ifHome, shellWord } from "../../system/index.js";

export interface GatePlace {
  readonly gate?: string;
  readonly gateKey?: KeyReference;
  readonly ledger?: string;
  readonly recorder?: KeyReference;
}

/** Nothing, for a secret key that was given as its own text. */
function keyFlag(flag: string, key: KeyReference | undefined): string[] {
  if (!key || looksSecret(key.text)) return [];
  const file = isKeyName(key.text) ? undefined : keyFileOf(key);
  return [flag, file ? resolve(file) : key.text];
}

export const gateWords = ({ gate, gateKey }: GatePlace): string[] =>
  gate ? ["--gate", gate, ...keyFlag("--gate-key", gateKey)] : [];

/** A served gate shows its calls only to a key that may answer, so there the command names one. */
export function answerCommand(flags: GatePlace, { ledger }: GuardHandle, record: number, answerer?: Did): string {
  const words = ["trustchain", "approve", "--pending", "--request", String(record)];
  if (flags.gate) {
    words.push(...gateWords(flags), ...(answerer ? ["--key", answerer] : []));
  } else {
    const place = flags.ledger && (databaseUrl(flags.ledger) ? ledger.place : resolve(flags.ledger));
    if (place && place !== ifHome(homeLedger)) words.push("--ledger", place);
    words.push(...keyFlag("--recorder", flags.recorder));
  }
  return words.map(shellWord).join(" ");
}

const ANSWERABLE: readonly string[] = ["approval_required", "scope_decayed", "doubted"];

/** Makes the gate give that command as the hint for each call that waits in its ledger. */
export function withAnswerHints<G extends GuardHandle>(gate: G, flags: GatePlace): G {
  const admit = gate.admit;
  gate.admit = async (attempt) => {
    const admission = await admit(attempt);
    if (admission.ok || admission.record === undefined || !ANSWERABLE.includes(admission.error.code)) return admission;
    const { code, message, details } = admission.error;
    const proof = underOwnRoot(readDocument(attempt.proof as Document));
    const [answerer] = whoCanAllow({ proof, kernel: undefined, stop: admission.error });
    const hint = `to answer, run: ${answerCommand(flags, gate, admission.record, answerer)}`;
    return { ...admission, error: new Refusal(code, message, { ...details, topic: "on_record", hint }) };
  };
  return gate;
}
