/** The settings and variables that keep an agent from running the hook. */

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Agent } from "../agents/agent.js";
import { objectAt, readJson, readToml, realFolder } from "../agents/inside/settings-files.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import { field, isList, type Json } from "../core/json/value.js";
import { commentsIn } from "./json-edits.js";
import { namesIn } from "./machine/found.js";
import { type Project, textIfAny } from "./project.js";

type Test = (value: Json | undefined) => boolean;

interface Switches {
  /** The user's own settings, which hold in every project. */
  userFiles(): string[];
  /** The other files that can turn hooks off. A relative one is in the project. */
  otherFiles(): string[];
  /** Each setting, with dots between its names, and whether a value of it turns the hook off. */
  readonly settings: Readonly<Record<string, Test>>;
  /** These do so from the shell, or from `env` in a settings file. */
  readonly variables?: readonly string[];
  /** Whether it reads a settings file that has comments. The others pass over the whole file. */
  readonly readsComments?: boolean;
}

const isTrue: Test = (value) => value === true;
const isFalse: Test = (value) => value === false;
const isSet = (value: unknown): boolean => /^(?:1|true|yes|on)$/i.test(String(value).trim());

const inFolder = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));

function managedIn(folder: string): string[] {
  const parts = join(folder, "managed-settings.d");
  const names = namesIn(parts).filter((name) => /^[^.].*\.json$/.test(name));
  return [join(folder, "managed-settings.json"), ...inFolder(parts, ...names)];
}

const SWITCHES: Readonly<Record<string, Switches>> = {
  "claude-code": {
    userFiles: () =>
      inFolder(realFolder(".claude", process.env.CLAUDE_CONFIG_DIR), "settings.json", "remote-settings.json"),
    otherFiles: () => [
      ...inFolder(".claude", "settings.local.json", "settings.json"),
      join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
      ...["/etc/claude-code", "/Library/Application Support/ClaudeCode"].flatMap(managedIn),
    ],
    settings: {
      disableAllHooks: isTrue,
      allowManagedHooksOnly: isTrue,
      strictPluginOnlyCustomization: (value) => value === true || (isList(value) && value.includes("hooks")),
    },
    variables: ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"],
  },
  codex: {
    userFiles: () => inFolder(realFolder(".codex", process.env.CODEX_HOME), "config.toml", "hooks.json"),
    otherFiles: () => [
      ".codex/config.toml",
      ...inFolder("/etc/codex", "config.toml", "managed_config.toml", "requirements.toml"),
    ],
    settings: { "features.hooks": isFalse, "features.codex_hooks": isFalse, allow_managed_hooks_only: isTrue },
  },
  gemini: {
    readsComments: true,
    userFiles: () => inFolder(realFolder("", process.env.GEMINI_CLI_HOME), ".gemini/settings.json"),
    otherFiles: () => [
      ".gemini/settings.json",
      ...["SETTINGS", "DEFAULTS"].flatMap((name) => process.env[`GEMINI_CLI_SYSTEM_${name}_PATH`] || []),
      ...inFolder("/etc/gemini-cli", "settings.json", "system-defaults.json"),
      ...inFolder("/Library/Application Support/GeminiCli", "settings.json", "system-defaults.json"),
    ],
    settings: {
      "hooksConfig.enabled": isFalse,
      "hooksConfig.disabled": (value) => isList(value) && value.some((name) => String(name).includes("trustchain")),
    },
  },
};

const switchesOf = ({ name }: Agent): Switches => SWITCHES[name] as Switches;

export const userSettingsFiles = (agent: Agent): string[] => switchesOf(agent).userFiles();

function switchIn(file: string, { settings, variables = [] }: Switches): string | undefined {
  const all = attempt(() => (file.endsWith(".toml") ? readToml(file) : readJson(file)));
  if (all instanceof Refusal) return `it is not known whether a setting turns hooks off: ${all.message}`;
  // Codex lays the chosen profile over the rest.
  const layers = [all, objectAt(all, "profiles", String(all.profile))];
  const valueIn = (layer: Json, name: string): Json | undefined =>
    name.split(".").reduce<Json | undefined>(field, layer);
  const [setting] =
    Object.entries(settings).find(([name, isOff]) => layers.some((layer) => isOff(valueIn(layer, name)))) ?? [];
  const name = setting ?? variables.find((variable) => isSet(objectAt(all, "env")[variable]));
  return name && `${file} turns hooks off, with ${name}`;
}

/** Says which setting keeps the agent from running the hook, if one does. */
export function hooksTurnedOff({ agent, folder, settingsFile }: Project): string | undefined {
  const switches = switchesOf(agent);
  if (!switches.readsComments && commentsIn(textIfAny(settingsFile) ?? "").length > 0)
    return `the hook will not run until you take the comments out of ${settingsFile}, since ${agent.name} ignores a file that has any`;
  const variable = switches.variables?.find((name) => isSet(process.env[name]));
  if (variable) return `this shell turns hooks off, with ${variable}`;
  const files = [...switches.otherFiles(), ...switches.userFiles()];
  return files.map((file) => switchIn(resolve(folder, file), switches)).find(Boolean);
}
