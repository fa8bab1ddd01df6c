/** The flags that mint from a catalogue of MCP tools. They stand for `--read`, `--reversible`, `--action` and `--where`. */

import { quote, within } from "../../core/base/refusal.js";
import { ACTION_CLASSES, type ActionClass } from "../../core/caveats/definition.js";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import type { Chain } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import type { Entry } from "../../guards/mcp/client/catalogue.js";
import { nameOf, parseSettingsText, readText } from "../../system/files.js";
import { excludes, required, usage } from "../framework/command.js";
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

const namesOf = (tools: readonly Entry[]): string[] => tools.map(({ name }) => name);

function named(tools: readonly Entry[], names: readonly string[]): Entry[] {
  const unknown = names.find((name) => !namesOf(tools).includes(name));
  if (unknown !== undefined) throw usage(`the catalogue has no tool ${quote(unknown)}`);
  return tools.filter(({ name }) => names.includes(name));
}

export async function withCatalogue<F extends Flags>(flags: F, parent: Chain | undefined, out: Output): Promise<F> {
  const { class: classes = [], tool: names = [], under } = flags;
  if (!(flags.catalogue ?? flags.class ?? flags.tool ?? under)) return flags;
  const path: string = required(flags as Flags, "catalogue");
  excludes(flags as Flags, "catalogue", "action", "read", "reversible");
  if (classes.length + names.length === 0) throw usage("--catalogue needs --class or --tool");
  const { isBoundable, pathRules, readCatalogue } = await import("../../guards/mcp/client/catalogue.js");
  const value = await parseSettingsText(path, await readText(path));
  const { tools } = within(nameOf(path), () => readCatalogue(value), "usage");

  const held = parent && rightsOf(parent).actions?.map(({ name }) => name);
  const asked = named(tools, names);
  const ofClass = tools.filter(
    (tool) => classes.includes(tool.class) && !asked.includes(tool) && (held?.includes(tool.name) ?? true),
  );
  const unbounded = (some: Entry[]): Entry[] => (under ? some.filter((tool) => !isBoundable(tool)) : []);
  const [leftOut, loose] = [unbounded(ofClass), unbounded(asked)];
  const chosen = [...ofClass.filter((tool) => !leftOut.includes(tool)), ...asked];
  if (leftOut.length > 0)
    out.warn(`left out, since --under cannot bound them: ${namesOf(leftOut).join(", ")}; --tool adds one`);
  if (loose.length > 0) out.warn(`--under does not wholly bound ${namesOf(loose).join(", ")}`);
  if (chosen.length === 0) throw usage("no tool in the catalogue fits");

  const inClass = (kind: ActionClass): string[] => namesOf(chosen.filter((tool) => tool.class === kind));
  // A parent has already given each action its class.
  const actions = parent
    ? { action: namesOf(chosen) }
    : { action: inClass("write"), read: inClass("read"), reversible: inClass("reversible") };
  return { ...flags, ...actions, where: under ? [...(flags.where ?? []), ...pathRules(chosen, under)] : flags.where };
}
