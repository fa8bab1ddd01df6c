import { existsSync } from "node:fs";
import { type AnySigner, chainIn, type Revocation, revokeLink, toRefusal, usage } from "../../core/index.js";
import { isKeyName, pathsOf, termWarnings } from "../../keys/index.js";
import {
  appendToList,
  isStrangerTo,
  type RevocationReach,
  reachOfRevocation,
  revokeKeyNow,
  sealListFile,
} from "../../oversight/index.js";
import { homeHas, nameOf } from "../../system/index.js";
import { readTrust } from "../config/trust.js";
import { GATE_FLAGS } from "../flags/gate.js";
import { findIdentity } from "../flags/keys.js";
import { RECORD_FLAGS, recordMinted, withLedger, withLedgerIfAny } from "../flags/ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { COUNT, DURATION, FILE, KEY, PAST, text } from "../flags/values.js";
import { defineCommand, excludes, required } from "../framework/command.js";
import { type Given, one, toggle, without } from "../framework/flag.js";
import { readDocumentWith } from "../io/documents.js";
import { jsonLine, type Output } from "../io/output.js";
import { deliver } from "../io/save.js";
import { receiptLines } from "../views/recorded.js";

const FLAGS = {
  ...SIGNER_FLAGS,
  link: one(COUNT, "revoke this link of the token, counting from the root (default: its last)"),
  subject: one(
    KEY,
    "revoke a key: your own, or any key in the chains that you are the root of or the beliefs that you are the source of",
  ),
  reason: one(text("text"), "why"),
  compromisedAt: one(PAST, "since when others may have held the key; an audit believes it only from a root"),
  fromSeq: one(COUNT, "for a recorder's key: its records in the ledger before this number still stand"),
  list: one(FILE, "add it to this revocation list, which is created if need be"),
  seal: toggle("revoke nothing; as a root, sign that --list is whole and current"),
  ttl: one(DURATION, "how long a seal lasts (default: 1d)"),
  ...OUTPUT_FLAG,
  ...RECORD_FLAGS,
  ...GATE_FLAGS,
  gate: without("seal", GATE_FLAGS.gate, "a seal goes only into its list"),
};

type RevokeFlags = Given<typeof FLAGS>;

const namesKey = (path: string): boolean =>
  !existsSync(path) && (path.startsWith("did:") || (isKeyName(path) && homeHas(() => pathsOf(path).public)));

async function seal(flags: RevokeFlags, root: AnySigner, out: Output): Promise<number> {
  const path = required(flags, "list");
  const trust = await readTrust();
  const { seal, covers } = await sealListFile(root, path, flags.ttl);
  const { wire, payload } = seal;
  for (const warning of termWarnings(trust, root.did, Date.now(), Date.parse(payload.expires_at))) out.warn(warning);
  // A new root seals its lists before any gate has met it.
  const isListed = trust?.roots.includes(root.did);
  if (!isListed && (await withLedgerIfAny(flags, (ledger) => isStrangerTo(ledger, root.did)).catch(() => false)))
    out.warn(
      `a seal counts only where its signer is a root, and this ledger does not know ${out.who.short(root.did)} as one`,
    );
  out.result({ sealed: covers, expires_at: payload.expires_at, seal: wire });
  out.note(`sealed the ${covers} revocation(s) in ${path}, until ${payload.expires_at}`);
  return 0;
}

async function revokeSubject(
  flags: RevokeFlags,
  signer: AnySigner,
  out: Output,
): Promise<{ revocation: Revocation; reach?: RevocationReach }> {
  const { reason, compromisedAt, fromSeq: seq } = flags;
  const { did } = await findIdentity(required(flags, "subject"));
  const recordsFrom = seq === undefined ? undefined : await withLedger(flags, async ({ id }) => ({ ledger: id, seq }));
  const revocation = await revokeKeyNow(signer, did, { reason, compromisedAt, recordsFrom });
  const reach = await withLedgerIfAny(flags, async (ledger) =>
    reachOfRevocation(revocation, ledger, await readTrust()),
  ).catch(() => reachOfRevocation(revocation));
  const scope = `this ends the key only in the chains and beliefs that start at ${out.who.full(signer.did)}`;
  if (reach === "stranger")
    out.warn(`${scope}; this ledger knows no such chain, so to end what you delegated, revoke the token`);
  else if (reach === "own-chains") out.note(scope);
  else if (reach === "own-beliefs")
    out.note(`this ends the beliefs from ${out.who.full(signer.did)} that the key passed on`);
  if (compromisedAt !== undefined && (reach === "itself" || reach === "own-beliefs"))
    out.warn("an audit believes --compromised-at only from a root");
  return { revocation, reach };
}

export const revoke = defineCommand({
  name: "revoke",
  summary: "End a token and all below it, or a key",
  details:
    "A link answers to its issuer, any issuer above it, and its holder. The revocation applies to this home at once; carry it to other verifiers in a list, and merge lists with cat.",
  operands: [{ syntax: "[token]", help: "the token, or a proof made under it", completes: "file" }],
  flags: FLAGS,
  examples: [
    { does: "take back a token", line: "revoke sub.token --key coder --list revoked.jsonl" },
    {
      does: "a key has leaked",
      line: "revoke --subject coder --key root --reason leaked --compromised-at 2d --list revoked.jsonl",
    },
    {
      does: "let verifiers notice a stale or cut list",
      line: "revoke --seal --key root --list revoked.jsonl --ttl 1d",
    },
  ],
  exits: { 0: "revoked, or sealed", 1: "this key may not revoke that link, or the token is not valid" },
  async run(flags, [path], out) {
    if ([path, flags.subject, flags.seal].filter(Boolean).length !== 1)
      throw usage("give one of a token, --subject KEY or --seal");
    excludes(flags, "seal", "reason", "link", "output");
    excludes(flags, "subject", "link");
    excludes(flags, "list", "output");
    if (flags.list === "-") throw usage("--list takes a file", "without --list, the revocation goes to stdout");
    if (flags.ttl !== undefined && !flags.seal) throw usage("--ttl is for --seal; a revocation never ends");
    if (!flags.subject && (flags.compromisedAt ?? flags.fromSeq) !== undefined)
      throw usage("--compromised-at and --from-seq are for --subject");
    if (path && namesKey(path)) throw usage(`${nameOf(path)} is a key, not a token`, "revoke a key with --subject");
    const signer = await signerOf(flags);
    if (flags.seal) return seal(flags, signer, out);
    const chain = path ? await readDocumentWith(path, chainIn) : undefined;
    const { revocation, reach } = chain
      ? {
          revocation: await revokeLink(signer, chain, {
            now: Date.now(),
            reason: flags.reason,
            link: flags.link,
          }),
        }
      : await revokeSubject(flags, signer, out);
    // Each place that it reaches makes things safer, so a failing ledger does not keep it from the list.
    const receipt = await recordMinted(flags, (gate) => gate.store(revocation, chain)).catch(toRefusal);
    if (flags.list) appendToList(flags.list, revocation);
    else await deliver(flags.output, out, jsonLine(revocation.wire));
    const { subject } = revocation.payload;
    const result = { revocation_id: revocation.id, subject, revocation: revocation.wire };
    if (receipt instanceof Error) return out.fail(receipt, result, "the revocation was written, but not recorded");
    out.result({ ...result, ...receipt, reach });
    const done = reach === "stranger" ? "signed a revocation, which has no effect here on any token, of" : "revoked";
    out.note(
      path ? `revoked link ${subject}, and every link below it` : `${done} key ${out.who.full(subject)}`,
      ...receiptLines(receipt),
    );
    return 0;
  },
});
