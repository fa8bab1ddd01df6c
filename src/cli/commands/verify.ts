import {
  type Call,
  type ChainResult,
  Refusal,
  type RootSet,
  toRefusal,
  usage,
  type Verdict,
  type VerificationResult,
  verificationResult,
} from "../../core/index.js";
import { admitAndWait, consultProof, consultToken, type Gatekeeper } from "../../gate/index.js";
import type { Ledger } from "../../ledger/index.js";
import { nameOf } from "../../system/index.js";
import { ARGUMENT_FLAGS, readArguments } from "../flags/call.js";
import { consultOptionsOf, kernelNeedsLedger } from "../flags/kernel.js";
import { withLedgerIfAny } from "../flags/ledger.js";
import { TIME, text } from "../flags/values.js";
import { listsOf, rootsOf, VERIFIER_FLAGS, withGate } from "../flags/verifier.js";
import { WAIT_FLAG, waitsOf } from "../flags/wait.js";
import { defineCommand, excludes } from "../framework/command.js";
import { type Given, needing, one, setting, toggle } from "../framework/flag.js";
import { readPresented } from "../io/documents.js";
import { exitStatusOf, type Output, plainFailure } from "../io/output.js";
import { type Line, styled } from "../io/terminal.js";
import { ledgerJson, type Where } from "../views/recorded.js";

const VERIFY_FLAGS = {
  action: one(text("name"), "the action about to be taken, which must be the signed one"),
  ...ARGUMENT_FLAGS,
  record: toggle("act as a gate: refuse a replay, charge uses and budgets, and record the verdict first"),
  wait: needing("record", WAIT_FLAG.wait),
  token: toggle("the files are tokens, not proofs"),
  at: one(TIME, "decide as of this time, whatever the proof's age"),
  ...VERIFIER_FLAGS,
  gate: setting(VERIFIER_FLAGS.gate, { onlyWith: "record" }),
};

type VerifyFlags = Given<typeof VERIFY_FLAGS>;

type Checked = Verdict<VerificationResult | ChainResult> & { readonly record?: number };

type Check = (document: string | Refusal) => Promise<Checked>;

function recordingAt(gate: Gatekeeper, call: Call, flags: VerifyFlags, out: Output): Check {
  const waitFor = waitsOf(flags, out);
  return async (proof) => {
    const admission = await admitAndWait(gate, () => ({ proof, call }), waitFor(), out.warn);
    return admission.ok
      ? { ok: true, ...verificationResult(admission.authenticated), record: admission.record }
      : admission;
  };
}

async function consulting(
  flags: VerifyFlags,
  trusted: RootSet,
  call: Call,
  ledger: Ledger | undefined,
): Promise<Check> {
  if (flags.kernel && !ledger) throw kernelNeedsLedger();
  const { at, audience, requireSealed, revokedId = [] } = flags;
  const maxAge = flags.maxAge === undefined && at !== undefined ? null : flags.maxAge;
  const lists = (await listsOf(flags))();
  const options = {
    ...trusted,
    ...call,
    audience,
    maxAge,
    requireSealed,
    lists,
    ...(ledger && (await consultOptionsOf(flags))),
    isRevoked: (id: string) => revokedId.includes(id),
  };
  return async (document) => {
    if (document instanceof Refusal) return { ok: false, error: document };
    return (flags.token ? consultToken : consultProof)(document, { ...options, now: at ?? Date.now() }, ledger);
  };
}

function notChecked(flags: VerifyFlags, { action, args }: Call, ledger: Where | undefined): string[] {
  const { token, record, revocations, revokedId, requireSealed, at, maxAge } = flags;
  const unnamed = [action === undefined && "--action", args === undefined && "--args"].filter(Boolean).join(" and ");
  return [
    token && "who is calling: anyone can show a token, and only a proof shows its holder's signature",
    unnamed &&
      (token
        ? `the caveats that depend on a call (give ${unnamed})`
        : `that the proof is for the call you mean to make (give ${unnamed})`),
    !token && !record && "replay (give --record)",
    !token && (maxAge === null || (maxAge === undefined && at !== undefined)) && "the proof's age",
    !ledger && !revocations && !revokedId && "revocation (give --revocations)",
    revocations && !requireSealed && "that the revocation lists are current and whole (give --require-sealed)",
  ].filter((gap): gap is string => typeof gap === "string" && gap !== "");
}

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
    if (flags.gate && !flags.record)
      throw usage(
        "--gate needs --record",
        "to check offline against a gate's revocations, give --revocations URL/v1/revocations",
      );
    const roots = flags.gate ? { roots: [] } : await rootsOf(flags);
    const call = { action: flags.action, args: await readArguments(flags) };
    const checkAll = async (check: Check, ledger: Where | undefined): Promise<number> => {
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
      const recorded = ledger && results.some(({ record }) => record) ? ledgerJson(ledger) : undefined;
      if (recorded) out.note(`recorded in the ledger at ${recorded.place}`);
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
      out.result({ ...(files.length === 1 ? plain[0] : several), ...recorded });
      return gravest ? exitStatusOf(gravest) : 0;
    };
    return flags.record
      ? withGate(flags, (gate) => checkAll(recordingAt(gate, call, flags, out), gate.ledger))
      : withLedgerIfAny(flags, async (ledger) => checkAll(await consulting(flags, roots, call, ledger), ledger));
  },
});
