import { Refusal } from "../../core/base/refusal.js";
import { nameOf } from "../../system/files.js";
import { readArguments } from "../flags/call.js";
import { withLedger, withLedgerIfAny } from "../flags/ledger.js";
import { rootsOf } from "../flags/verifier.js";
import { defineCommand, excludes } from "../framework/command.js";
import { readPresented } from "../io/documents.js";
import { exitStatusOf, type Output, plainFailure, toRefusal } from "../io/output.js";
import { type Line, styled } from "../io/terminal.js";
import { type Checked, notChecked, VERIFY_FLAGS, verifierOf } from "../verifying.js";

function passLines(file: string, checked: Checked & { ok: true }, out: Output): Line[] {
  const path = checked.chain.toReversed().map(out.who.short).join(" → ");
  const what = "action" in checked ? `${checked.action} is allowed` : "the token is valid";
  return [
    [
      styled("green", "ok: "),
      `${nameOf(file)}: ${what}, by ${path}${checked.record ? ` (record ${checked.record})` : ""}`,
    ],
  ];
}

export const verify = defineCommand({
  name: "verify",
  summary: "Check a proof offline, against a root's public key",
  details:
    "Without --record it writes nothing and needs no home; if the home has a ledger, it honours what that holds against the proof. It says what it did not check.",
  operands: [{ syntax: "<proof...>", help: "proofs: files, compact forms, or - for stdin", completes: "file" }],
  flags: VERIFY_FLAGS,
  examples: [
    {
      does: "check a proof for this very call, and spend it",
      line: "verify proof.json --root root --action status --arg resource=staging/web --record",
    },
    {
      does: "in CI, with a revocation list",
      line: "verify proof.json --root root.pub --revocations revoked.jsonl --json",
    },
    { does: "check a token alone", line: "verify --token sub.token --root root" },
  ],
  exits: { 0: "allowed", 1: "refused", 3: "the call needs a human" },
  async run(flags, files, out) {
    excludes(flags, "record", "at", "token");
    const roots = await rootsOf(flags);
    const call = { action: flags.action, args: await readArguments(flags) };
    return (flags.record ? withLedger : withLedgerIfAny)(flags, async (ledger: Parameters<typeof verifierOf>[3]) => {
      const check = await verifierOf(flags, roots, call, ledger);
      const not_checked = notChecked(flags, call, ledger);
      const results: Checked[] = [];
      for (const file of files) {
        const checked = await readPresented(file)
          .then(check)
          .catch((error): Checked => ({ ok: false, error: toRefusal(error) }));
        results.push(checked);
        if (out.json) continue;
        if (checked.ok) out.print(...passLines(file, checked, out));
        else out.explain(checked.error, checked.error.code === "unreadable" ? undefined : nameOf(file));
      }
      if (results.some(({ ok }) => ok)) out.note(...not_checked.map((gap) => [styled("dim", "not checked: "), gap]));
      const errors = results.map((checked) => !checked.ok && checked.error).filter((error) => error instanceof Refusal);
      const [gravest] = errors.sort((a, b) => exitStatusOf(a) - exitStatusOf(b));
      const plain = results.map((checked) =>
        checked.ok ? { ...checked, not_checked } : { ...checked, error: plainFailure(checked.error) },
      );
      const several = {
        ok: !gravest,
        error: gravest && plainFailure(gravest),
        results: plain.map((result, at) => ({ file: files[at], ...result })),
      };
      out.result(files.length === 1 ? (plain[0] as object) : several);
      return gravest ? exitStatusOf(gravest) : 0;
    });
  },
});
