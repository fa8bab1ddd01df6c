/** The flags that mint from a catalogue of MCP tools. They stand for `--read`, `--reversible`, `--action` and `--where`. */

import { ACTION_CLASSES, type ActionClass, type Chain, pathKey, usage, within } from "../../core/index.js";
import { withSpellings } from "../../gate/index.js";
import { chooseTools, readCatalogue } from "../../guards/mcp/index.js";
import { nameOf, parseSettingsText, readText } from "../../system/index.js";
import { excludes, required } from "../framework/command.js";
import { type Given, many, one } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { type GRANT_FLAGS, NAMES } from "./grant.js";
import { choice, FILE, listOf, parsed } from "./values.js";

const FOLDER = parsed("folder", 'an absolute path with no ".." or "*"', (given) =>
  pathKey(given) === undefined || given.includes("*") ? undefined : given,
);

export const CATALOGUE_FLAGS = {
  catalogue: one(FILE, "choose actions from these MCP tools, as written by mcp tools"),
  class: many<ActionClass>(listOf(choice("class", ACTION_CLASSES)), "allow the catalogue's tools of these classes"),
  tool: many<string>(NAMES, "allow these tools from the catalogue"),
  under: many(FOLDER, "keep each path argument of those tools in this folder"),
};

type Flags = Given<typeof CATALOGUE_FLAGS & typeof GRANT_FLAGS>;

export async function withCatalogue<F extends Flags>(flags: F, parent: Chain | undefined, out: Output): Promise<F> {
  const { class: classes = [], tool: names = [], under } = flags;
  if (!(flags.catalogue ?? flags.class ?? flags.tool ?? under)) return flags;
  const path: string = required(flags as Flags, "catalogue");
  excludes(flags as Flags, "catalogue", "action", "read", "reversible");
  if (classes.length + names.length === 0) throw usage("--catalogue needs --class or --tool");
  const value = await parseSettingsText(path, await readText(path));
  const catalogue = within(nameOf(path), () => readCatalogue(value), "usage");
  const folders = under && withSpellings(under, parent);
  const { actions, rules, ...classed } = chooseTools(catalogue, { classes, names, under: folders, parent }, out.warn);
  return { ...flags, ...classed, action: actions, where: rules ? [...(flags.where ?? []), ...rules] : flags.where };
}
