import { defineCommand } from "../framework/command.js";
export const grant = defineCommand({
  name: "grant",
  summary: "Compare grant files, test one, or learn one from calls",
  details: "A grant file holds a token's rights in YAML or JSON. delegate --grant and attenuate --grant sign it.",
  flags: {},
  examples: [{ does: "check a grant before it is merged", line: "grant test coder.yaml --calls calls.jsonl" }],
  exits: { 0: "done" },
});
