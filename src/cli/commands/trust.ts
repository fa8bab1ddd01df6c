import { defineCommand } from "../framework/command.js";
export const trust = defineCommand({
  name: "trust",
  summary: "Check a trust file",
  details: "A trust file says whom a team trusts. Give it to any command with --trust.",
  flags: {},
  examples: [{ does: "before it is merged", line: "trust check trust.yaml" }],
  exits: { 0: "done" },
});
