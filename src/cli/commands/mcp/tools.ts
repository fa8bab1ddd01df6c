import { type Catalogue, catalogueOf, type Entry, listServerTools } from "../../../guards/mcp/index.js";
import { SERVER_OPERAND, serverOf, UPSTREAM_FLAGS } from "../../flags/mcp.js";
import { FILE } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one } from "../../framework/flag.js";
import { jsonLine } from "../../io/output.js";
import { deliver, isFile } from "../../io/save.js";
import { columns } from "../../io/terminal.js";

function row({ name, class: kind, arguments: taken, paths, nested_paths = [] }: Entry): string[] {
  const marked = taken.map((argument) => (paths.includes(argument) ? `${argument} (path)` : argument));
  return [name, kind, [...marked, ...nested_paths.map((path) => `${path} (nested path)`)].join(", ")];
}

/** One tool a line, so that it reads well in a review. */
function written({ type, tools }: Catalogue): string {
  return `{"type":"${type}","tools":[\n${tools.map((tool) => `  ${jsonLine(tool).trimEnd()}`).join(",\n")}\n]}\n`;
}

export const mcpTools = defineCommand({
  name: "mcp tools",
  summary: "List a server's tools, and write a catalogue to mint tokens from",
  details:
    "Classes come from the server's own annotations, and path arguments are guessed from their names. Read the catalogue, and correct it, before delegate --catalogue signs anything from it.",
  operands: [SERVER_OPERAND],
  flags: { ...UPSTREAM_FLAGS, output: one(FILE, "write the catalogue to this file", "o") },
  examples: [
    { does: "catalogue the reference file server", line: "mcp tools -o files.json -- mcp-server-filesystem /srv" },
  ],
  exits: { 0: "the tools were listed" },
  async run(flags, command, out) {
    const catalogue = catalogueOf(await listServerTools(await serverOf(flags, command), out.warn));
    if (flags.output !== undefined) await deliver(flags.output, out, written(catalogue));
    const table = columns([["TOOL", "CLASS", "ARGUMENTS"], ...catalogue.tools.map(row)]);
    out.result({ tools: catalogue.tools }, () => (flags.output === "-" ? [] : table));
    if (isFile(flags.output))
      out.note(`Review ${flags.output}: its classes are the server's claims, and its paths are guesses.`);
    return undefined;
  },
});
