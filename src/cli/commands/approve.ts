import { APPROVE_FLAGS, answerPending, answerProof } from "../approving.js";
import { withLedger, withLedgerIfAny } from "../flags/ledger.js";
import { defineCommand, excludes, usage } from "../framework/command.js";

export const approve = defineCommand({
  name: "approve",
  summary: "Answer a call that stopped for a human",
  details:
    "It verifies the request, shows it, and asks. An approval is for that one call, once. The root's lifts scope decay; an approver's counts towards a quorum; none widens a token. Once it is in the gate's ledger, the agent's plain retry succeeds; otherwise the agent attaches it with invoke --approval.",
  operands: [{ syntax: "[proof]", help: "the proof that stopped", completes: "file" }],
  flags: APPROVE_FLAGS,
  examples: [
    { does: "approve one request", line: "approve proof.json --key root -o approval.json" },
    { does: "go through what is waiting", line: "approve --pending --key root" },
  ],
  exits: { 0: "the answer was signed", 1: "the call cannot be approved by this key, or you denied it when asked" },
  run(flags, [path], out) {
    if (Boolean(path) === Boolean(flags.pending)) throw usage("give a proof, or --pending");
    excludes(flags, "pending", "output", "noRecord");
    if (flags.request !== undefined && !flags.pending) throw usage("--request is for --pending");
    return path
      ? withLedgerIfAny(flags, (ledger) => answerProof(flags, path, ledger, out))
      : withLedger(flags, (ledger) => answerPending(flags, ledger, out));
  },
});
