import type { Gate, Outcome } from "../../gate/gate.js";
import { endLike, runCommand } from "../../guards/exec/run.js";
import { Template } from "../../guards/exec/template.js";
import { fileFailure } from "../../system/files.js";
import { ARGUMENT_FLAGS, readArguments } from "../flags/call.js";
import { ENCLOSURE_FLAGS, signCall } from "../flags/enclosures.js";
import { NAMES } from "../flags/grant.js";
import { withLedger } from "../flags/ledger.js";
import { SIGNER_FLAGS } from "../flags/signer.js";
import { FILE, text } from "../flags/values.js";
import { gateOf, VERIFIER_FLAGS } from "../flags/verifier.js";
import { defineCommand, excludes, required, usage } from "../framework/command.js";
import { many, one } from "../framework/flag.js";
import { readPresented, readToken } from "../io/documents.js";
import { type Output, toRefusal } from "../io/output.js";

const NOT_STARTED = 125;

/** The command has had its effect by now, so a failure here changes no exit status. The audit shows the gap. */
function conclude(gate: Gate, record: number, outcome: Outcome, out: Output): Promise<number | null> {
  return gate.recordOutcome(record, outcome).catch((error: unknown) => {
    out.warn(`the outcome of record ${record} was not recorded: ${toRefusal(error).message}`);
    return null;
  });
}

export const exec = defineCommand({
  name: "exec",
  summary: "Run a command only if a proof allows it, and only once that is on record",
  details:
    "Each {name} in the command is filled from the signed arguments, with no shell. An argument that the token limits must reach the command that way, or be pinned by --args, or be listed in --declared. The outcome is recorded afterwards, with the hash of the command's stdout.",
  operands: [{ syntax: "<command...>", help: "after --, the program and its arguments", completes: "file" }],
  flags: {
    proof: one(FILE, "the proof, or - for stdin"),
    token: one(FILE, "in place of --proof: sign the call under this token, with --key"),
    action: one(text("name"), "the action that the command stands for (required)"),
    ...ARGUMENT_FLAGS,
    declared: many<string>(NAMES, "arguments to accept as the caller's claims, though the command never sees them"),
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
    excludes(flags, "proof", "token", "approval", "assessment", "input");
    if (!flags.proof && !flags.token) throw usage("give --proof FILE, or --token FILE to sign one now");
    const [template, call] = [
      new Template(words),
      { action: required(flags, "action"), args: await readArguments(flags) },
    ];
    const proof = flags.proof
      ? await readPresented(flags.proof)
      : await signCall(await readToken(flags.token as string), call, flags);
    const accounted = (name: string): boolean => call.args !== undefined || (flags.declared ?? []).includes(name);
    return withLedger(flags, async (ledger) => {
      const gate = await gateOf(flags, ledger);
      const admission = await gate.admit({
        proof,
        call,
        via: "exec",
        objection: (genuine) => template.objection(genuine, accounted),
      });
      if (!admission.ok) {
        out.fail(admission.error, { record: admission.record });
        return NOT_STARTED;
      }
      const { record, authenticated } = admission;
      const argv = template.fill(authenticated.invocation.args);
      const ran = await runCommand(argv, out.json ? process.stderr : process.stdout).catch(async (error: unknown) => {
        await conclude(gate, record, { status: "not started", duration_ms: 0, output: null }, out);
        throw fileFailure("start", argv[0] as string, error);
      });
      const outcome_record = await conclude(gate, record, ran.outcome, out);
      out.result({ record, outcome_record, exit_status: ran.status, ...ran.outcome });
      endLike(ran);
      return ran.status;
    });
  },
});
