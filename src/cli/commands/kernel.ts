import { defineCommand } from "../framework/command.js";

export const kernel = defineCommand({
  name: "kernel",
  summary: "Write, check and freeze a gate's own policy",
  details: "A kernel only tightens. Its refusals outrank every token and approval, the root's included.",
  flags: {},
  examples: [{ does: "start one", line: "kernel init" }],
  exits: { 0: "done" },
});
