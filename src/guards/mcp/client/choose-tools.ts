/** From a catalogue to the actions and rules of a token. */

import { quote } from "../../../core/base/refusal.js";
import { usage } from "../../../core/base/usage.js";
import type { ActionClass } from "../../../core/caveats/definition.js";
import type { Grant } from "../../../core/mint/grant.js";
import type { Chain } from "../../../core/token/chain.js";
import { rightsOf } from "../../../core/token/rights.js";
import type { Warn } from "../../../gate/step.js";
import { type Catalogue, type Entry, isBoundable, pathRules } from "./catalogue.js";

export interface ToolChoice {
  readonly classes: readonly ActionClass[];
  readonly names: readonly string[];
  /** The folders that each path argument must stay in. */
  readonly under?: readonly string[];
  readonly parent?: Chain;
}

const namesOf = (tools: readonly Entry[]): string[] => tools.map(({ name }) => name);

function named(tools: readonly Entry[], names: readonly string[]): Entry[] {
  const unknown = names.find((name) => !namesOf(tools).includes(name));
  if (unknown !== undefined) throw usage(`the catalogue has no tool ${quote(unknown)}`);
  return tools.filter(({ name }) => names.includes(name));
}

export function chooseTools(
  { tools }: Catalogue,
  { classes, names, under, parent }: ToolChoice,
  warn: Warn,
): Pick<Grant, "actions" | "read" | "reversible" | "rules"> {
  const held = parent && rightsOf(parent).actions?.map(({ name }) => name);
  const asked = named(tools, names);
  const ofClass = tools.filter(
    (tool) => classes.includes(tool.class) && !asked.includes(tool) && (held?.includes(tool.name) ?? true),
  );
  const unbounded = (some: Entry[]): Entry[] => (under ? some.filter((tool) => !isBoundable(tool)) : []);
  const leftOut = unbounded(ofClass);
  const loose = unbounded(asked);
  const chosen = [...ofClass.filter((tool) => !leftOut.includes(tool)), ...asked];
  if (leftOut.length > 0)
    warn(`left out, since --under cannot bound them: ${namesOf(leftOut).join(", ")}; --tool adds one`);
  if (loose.length > 0) warn(`--under does not wholly bound ${namesOf(loose).join(", ")}`);
  if (chosen.length === 0) throw usage("no tool in the catalogue fits");

  const inClass = (kind: ActionClass): string[] => namesOf(chosen.filter((tool) => tool.class === kind));
  const rules = under && pathRules(chosen, under);
  // A parent has already given each action its class.
  if (parent) return { actions: namesOf(chosen), rules };
  return { actions: inClass("write"), read: inClass("read"), reversible: inClass("reversible"), rules };
}
