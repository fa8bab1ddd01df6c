/** Looks for the settings and variables that keep an agent from running the hook. */

import { resolve } from "node:path";
import type { AgentSetup } from "../agents/agent.js";
import { objectAt, readJson, readToml } from "../agents/inside/settings-files.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import { field, type Json } from "../core/json/value.js";
import { commentsIn } from "./json-edits.js";
import { type Project, textIfAny } from "./project.js";

const isSet = (value: unknown): boolean => /^(?:1|true|yes|on)$/i.test(String(value).trim());
const valueIn = (layer: Json, name: string): Json | undefined => name.split(".").reduce<Json | undefined>(field, layer);

function switchIn(file: string, { offSettings, offVariables = [], overlays }: AgentSetup): string | undefined {
  const all = attempt(() => (file.endsWith(".toml") ? readToml(file) : readJson(file)));
  if (all instanceof Refusal) return `it is not known whether a setting turns hooks off: ${all.message}`;
  const layers = [all, ...(overlays?.(all) ?? [])];
  const [setting] =
    Object.entries(offSettings).find(([name, isOff]) => layers.some((layer) => isOff(valueIn(layer, name)))) ?? [];
  const name = setting ?? offVariables.find((variable) => isSet(objectAt(all, "env")[variable]));
  return name && `${file} turns hooks off, with ${name}`;
}

/** Says which setting keeps the agent from running the hook, if one does. */
export function hooksTurnedOff({ agent, folder, settingsFile }: Project): string | undefined {
  const { setup } = agent;
  if (!setup.readsComments && commentsIn(textIfAny(settingsFile) ?? "").length > 0)
    return `the hook will not run until you take the comments out of ${settingsFile}, since ${agent.name} ignores a file that has any`;
  const variable = setup.offVariables?.find((name) => isSet(process.env[name]));
  if (variable) return `this shell turns hooks off, with ${variable}`;
  const files = [...setup.otherFiles(), ...setup.userFiles()];
  return files.map((file) => switchIn(resolve(folder, file), setup)).find(Boolean);
}
