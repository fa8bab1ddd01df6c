import { defineCommand } from "../framework/command.js";

export const belief = defineCommand({
  name: "belief",
  summary: "Say where a claim came from, and how sure each agent was of it",
  details:
    "A token says who may act. A belief says who made a claim, and who passed it on. Like rights, confidence can only fall.",
  flags: {},
  examples: [
    { does: "vouch for a value", line: "belief sign GB29NWBK60161331926819 --key bank --confidence 0.9 -o 1.json" },
  ],
  exits: { 0: "done" },
});
