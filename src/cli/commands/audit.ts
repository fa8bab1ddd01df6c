import { AUDIT_FLAGS, FAIL_ON_FLAG } from "../flags/audit.js";
import { defineCommand } from "../framework/command.js";
import { AUDIT_EXITS } from "./audit/shared.js";
import { summarise } from "./audit/verify.js";

export const audit = defineCommand({
  name: "audit",
  summary: "Check the ledger and summarise it, or ask it a question",
  details:
    "It checks every record's signature and place, and decides each allowed call again. It leads with the gravest thing that it finds, and lists the rest. It says what it could not rule out.",
  flags: { ...AUDIT_FLAGS, ...FAIL_ON_FLAG },
  examples: [
    { does: "check this home's ledger", line: "audit --root root" },
    {
      does: "in CI, fail on any forged or replayed proof too",
      line: "audit --root root --fail-on authority-spoofing,replay",
    },
  ],
  exits: AUDIT_EXITS,
  run: (flags, _operands, out) => summarise(flags, [], out),
});
