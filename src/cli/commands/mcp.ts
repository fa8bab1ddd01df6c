import { defineCommand } from "../framework/command.js";

export const mcp = defineCommand({
  name: "mcp",
  summary: "Put an MCP server behind delegations, with neither it nor its client changed",
  flags: {},
  examples: [{ does: "see what a server offers", line: "mcp tools -- mcp-server-filesystem /srv" }],
  exits: { 0: "done" },
});
