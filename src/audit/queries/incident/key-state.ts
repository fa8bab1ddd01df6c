/** Whether a revoked key is stopped now, and what is left to do if it is not. */
import type { Did } from "../../../core/crypto/identity.js";
import type { Revocation } from "../../../core/statements/revocation.js";
import { revocationsOf } from "../../../ledger/facts/facts.js";
import { FactSheet } from "../../../ledger/facts/sheet.js";
import { shellWord } from "../../../system/index.js";
import type { Audit, AuditResult } from "../../check/audit.js";
import { reachOf, stillNamed } from "../exposure.js";
import type { Calls } from "./calls.js";
import { counted, type HeadlineOptions, type KeyState, moment, type NextStep, nameIn } from "./incident.js";

/** An audit that has run, and how to tell of it. */
export interface Audited extends HeadlineOptions {
  readonly audit: Audit;
  readonly result: AuditResult;
  readonly calls: Calls;
}

/** A key as a command takes it. */
export const keyWord = ({ nameOf }: HeadlineOptions, did: Did): string => shellWord(nameOf(did) ?? did);

/** The names of the logs whose ledgers do not hold this signer's revocation of the key. */
async function unaware({ audit, result: { logs } }: Audited, { signer, payload }: Revocation): Promise<string[]> {
  const aware = new Set<string | null>();
  for (const [log, { ledger }] of logs.entries()) {
    const held = await revocationsOf([payload.subject], new FactSheet(audit.scratch.factsOf(log)));
    if (held.some((revocation) => revocation.signer === signer)) aware.add(ledger);
  }
  return logs.filter(({ ledger }) => !aware.has(ledger)).map(({ name }) => name);
}

/** A revocation ends only the chains of the root that signed it, and only at a gate that knows of it. */
export async function stateOf(
  audited: Audited,
  revocation: Revocation,
): Promise<{ state: KeyState; next: NextStep[] }> {
  const { audit, result, now } = audited;
  const key = revocation.payload.subject;
  const revoked = `${nameIn(audited, revocation.signer)} revoked it at ${moment(revocation.signedAt)}`;
  const tokens = await reachOf(audit, result, key, now);
  const held = tokens.filter(({ standing }) => !["expired", "revoked", "too-deep"].includes(standing));
  const open = [...held, ...stillNamed(audit, result, key, now)].flatMap(({ chain }) => chain ?? []);
  if (open.length > 0) {
    const roots = [...new Set(open.map(({ root }) => root))].slice(0, 3);
    const since = revocation.payload.compromised_at ? ` --compromised-at ${revocation.payload.compromised_at}` : "";
    const next = roots.map((root) => ({
      does: `Have ${nameIn(audited, root)} revoke it too`,
      command: `trustchain revoke --subject ${keyWord(audited, key)} --key ${keyWord(audited, root)}${since} --list revoked.jsonl`,
    }));
    const text = `${revoked}, but that does not end ${counted(open.length, "token")} under another root.`;
    return { state: { stopped: "no", text }, next };
  }
  if (result.error?.kind === "Tampered" || result.logs.some(({ problem }) => problem)) {
    const text = `${revoked}, but a log that does not verify to its end cannot show that its gate refuses the key.`;
    return { state: { stopped: "unknown", text }, next: [] };
  }
  const behind = await unaware(audited, revocation);
  if (behind.length > 0) {
    const text = `${revoked}, but the revocation is not in ${behind.join(" or ")}. A gate that has not seen it still accepts the key.`;
    const next = [{ does: "Record the revocation at each gate", command: "trustchain audit add revoked.jsonl" }];
    return { state: { stopped: "unknown", text }, next };
  }
  const where = result.logs.length > 1 ? "these ledgers" : "this ledger";
  const text = `${revoked}. The gates on ${where} refuse it, and every token below it.`;
  return { state: { stopped: "yes", text }, next: [] };
}
