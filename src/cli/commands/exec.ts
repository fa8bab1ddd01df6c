import { usage } from "../../core/index.js";
import { guardCommand, outcomeOf, Template } from "../../guards/exec/index.js";
import { endLike } from "../../system/index.js";
import { ARGUMENT_FLAGS, readArguments } from "../flags/call.js";
import { ENCLOSURE_FLAGS, signCall } from "../flags/enclosures.js";
import { NAMES } from "../flags/grant.js";
import { heldToken, wasHandedToken } from "../flags/held-token.js";
import { refuseInRun } from "../flags/in-run.js";
import { renewalHint, warnNearEnd, withRenewalHint } from "../flags/renewal.js";
import { SIGNER_FLAGS } from "../flags/signer.js";
import { FILE, text } from "../flags/values.js";
import { VERIFIER_FLAGS, withGate } from "../flags/verifier.js";
import { WAIT_FLAG, waitsOf } from "../flags/wait.js";
import { defineCommand, excludes, required } from "../framework/command.js";
import { many, one } from "../framework/flag.js";
import { readPresented } from "../io/documents.js";
import { receiptLines, receiptOf } from "../views/recorded.js";

const NOT_STARTED = 125;

export const exec = defineCommand({
  name: "exec",
  summary: "Run a command only if a proof allows it, and only once that is on record",
  details:
    "Each {name} in the command is filled from the signed arguments, with no shell. An argument that the token limits must reach the command that way, or be pinned by --args, or be listed in --declared. The outcome is recorded afterwards, with the hash of the command's stdout.",
  operands: [{ syntax: "<command...>", help: "after --, the program and its arguments", completes: "file" }],
  flags: {
    proof: one(FILE, "the proof, or - for stdin"),
    token: one(
      FILE,
      "in place of --proof: sign the call under this token, with --key (default: the one that spawn handed down)",
    ),
    action: one(text("name"), "the action that the command stands for (required)"),
    ...ARGUMENT_FLAGS,
    declared: many<string>(NAMES, "arguments to accept as the caller's claims, though the command never sees them"),
    ...WAIT_FLAG,
    key: SIGNER_FLAGS.key,
    ...ENCLOSURE_FLAGS,
    ...VERIFIER_FLAGS,
  },
  examples: [
    { does: "gate a deploy", line: "exec --proof proof.json --root root --action deploy -- ./deploy.sh '{resource}'" },
    {
      does: "sign and gate in one step",
      line: "exec --token coder.token --key coder --root root --action deploy --arg resource=staging/web -- ./deploy.sh '{resource}'",
    },
  ],
  exits: { [NOT_STARTED]: "the command was not started, whatever the cause", any: "otherwise, the command's own" },
  failsWith: NOT_STARTED,
  async run(flags, words, out) {
    refuseInRun("exec", "sign the call with trustchain invoke, and send the proof to whatever acts on it");
    excludes(flags, "proof", "token", "approval", "assessment", "belief", "input");
    if (!flags.proof && !flags.token && !wasHandedToken())
      throw usage("give --proof FILE, or --token FILE to sign one now");
    const template = new Template(words);
    const call = { action: required(flags, "action"), args: await readArguments(flags) };
    const held = flags.proof ? undefined : await heldToken(flags.token, flags.key);
    const renewing = { ...flags, token: held?.path };
    if (held) warnNearEnd(held.chain, renewalHint(renewing, held.chain));
    const sign = held && (() => signCall(held.chain, call, { ...flags, key: held.key }));
    const first = await (sign ? sign() : readPresented(flags.proof as string));
    let uses = 0;
    const given = {
      proof: async () => (sign && uses++ > 0 ? sign() : first),
      wait: waitsOf(flags, out, sign !== undefined)(),
      call,
      template,
      declared: flags.declared,
      sink: out.json ? process.stderr : out.stdout.stream,
    };

    return withGate(flags, async (gate) => {
      const { ledger } = gate;
      const guarded = await guardCommand(gate, given, out.warn);
      if (!guarded.ok) {
        const receipt = guarded.record === undefined ? undefined : receiptOf(ledger, guarded.record);
        out.fail(held ? withRenewalHint(guarded.error, renewing, held.chain) : guarded.error, { ...receipt });
        out.note(...receiptLines(receipt));
        return NOT_STARTED;
      }
      const { record, outcomeRecord, value: ran } = guarded;
      const receipt = receiptOf(ledger, record);
      out.result({ ...receipt, outcome_record: outcomeRecord, exit_status: ran.status, ...outcomeOf(ran) });
      out.note(`trustchain: the call is record ${record} of the ledger at ${ledger.place}`);
      endLike(ran);
      return ran.status;
    });
  },
});
