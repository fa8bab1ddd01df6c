import { Refusal } from "../../../core/index.js";
import { consultBelief } from "../../../gate/index.js";
import type { KeyReference } from "../../../keys/index.js";
import { nameOf } from "../../../system/index.js";
import { findIdentity, findRoots } from "../../flags/keys.js";
import { LEDGER_FLAG, withLedgerIfAny } from "../../flags/ledger.js";
import { CONFIDENCE, KEY, TIME } from "../../flags/values.js";
import { listsOf, VERIFIER_FLAGS } from "../../flags/verifier.js";
import { defineCommand, required } from "../../framework/command.js";
import { many, one } from "../../framework/flag.js";
import { readPresented } from "../../io/documents.js";
import { styled } from "../../io/terminal.js";
import { beliefJson, beliefLines } from "../../views/belief.js";

export const beliefVerify = defineCommand({
  name: "belief verify",
  summary: "Check a belief offline, against its source's public key",
  details:
    "It shows each hop with its confidence and its note. If the home has a ledger, it honours the revocations there.",
  operands: [{ syntax: "<belief>", help: "the belief's file, or - for stdin", completes: "file" }],
  flags: {
    source: many<KeyReference>(KEY, "a source to believe: a name, a file, or the public key itself (required)"),
    minConfidence: one(CONFIDENCE, "the least confidence to accept (default: 0)"),
    at: one(TIME, "decide as of this time"),
    revocations: VERIFIER_FLAGS.revocations,
    root: { ...VERIFIER_FLAGS.root, help: "a root whose revocations count, besides each key's own and the source's" },
    ...LEDGER_FLAG,
  },
  examples: [{ does: "did the bank say this?", line: "belief verify 2.json --source bank --min-confidence 0.5" }],
  exits: { 0: "it holds", 1: "it is from another source, too unsure, expired or altered, or holds a revoked key" },
  async run(flags, [path = ""], out) {
    const sources = (await Promise.all(required(flags, "source").map(findIdentity))).map(({ did }) => did);
    const document = await readPresented(path);
    const { roots } = await findRoots(flags.root);
    const lists = (await listsOf(flags))();
    if (document instanceof Refusal) return out.fail(document, {}, nameOf(path));
    const policy = { sources, roots, lists, minConfidence: flags.minConfidence, now: flags.at ?? Date.now() };
    return withLedgerIfAny(flags, async (ledger) => {
      const verdict = await consultBelief(document, policy, ledger);
      const shown = verdict.belief && beliefJson(verdict.belief);
      if (verdict.belief && !out.json) out.print(...beliefLines(verdict.belief, out.who));
      if (!verdict.ok) return out.fail(verdict.error, { ...shown }, nameOf(path));
      for (const { signer, payload } of verdict.uncounted)
        out.warn(
          `${out.who.short(signer)} revoked ${out.who.short(payload.subject)}; that counts only if you name it with --root`,
        );
      const not_checked = ledger || flags.revocations ? [] : ["revocation (give --revocations)"];
      const { source, confidence } = verdict.belief;
      out.result({ ...shown, not_checked }, () => [
        [styled("green", "ok: "), `${nameOf(path)}: from ${out.who.short(source)}, with confidence ${confidence}`],
      ]);
      out.note(...not_checked.map((gap) => [styled("dim", "not checked: "), gap]));
      return 0;
    });
  },
});
