import { defineCommand } from "../framework/command.js";

export const key = defineCommand({
  name: "key",
  summary: "List, show, import and remove keys",
  flags: {},
  examples: [{ does: "the keys in the home", line: "key list" }],
  exits: { 0: "done" },
});
