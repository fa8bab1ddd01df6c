/** What setting an agent up takes, beyond the hook's entry in its settings. */

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Agent } from "../agents/agent.js";
import { type Project, textIfAny } from "./project.js";

export interface AgentNotes {
  /** What the user must do or know for the hook to run. No file of ours shows whether they have. */
  readonly step: string;
  /** A rule for the files outside the project in which the agent keeps its plans. */
  readonly plans?: string;
  /** Whether its events say which sub-agent makes a call. */
  readonly namesSubAgents?: boolean;
  /** The files that can turn hooks off. A relative one is in the project. */
  switchFiles(): string[];
  /** Finds the setting that does so in such a file. */
  readonly off: RegExp;
}

const claudeHome = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");

const NOTES: Readonly<Record<string, AgentNotes>> = {
  "claude-code": {
    step: "Restart claude if it is running. With --bare it runs no hooks.",
    namesSubAgents: true,
    plans: "path under ~/.claude/plans",
    switchFiles: () => [
      ".claude/settings.local.json",
      ".claude/settings.json",
      join(claudeHome(), "settings.json"),
      "/etc/claude-code/managed-settings.json",
    ],
    off: /"(?:disableAllHooks|allowManagedHooksOnly)"\s*:\s*true/,
  },
  codex: {
    step: 'Codex skips a hook until you trust it. Start codex here, trust the folder, and accept the hook at "Hooks need review".',
    namesSubAgents: true,
    switchFiles: () => [".codex/config.toml", join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml")],
    off: /^[ \t]*(?:features\.)?(?:codex_)?hooks\s*=\s*false/m,
  },
  gemini: {
    step: "Gemini CLI runs the hook only in a folder that you trust. Start gemini here: from a subfolder it is unguarded.",
    plans: "path matches ~/.gemini/tmp/**/plans/**",
    switchFiles: () => [
      ".gemini/settings.json",
      join(homedir(), ".gemini/settings.json"),
      "/etc/gemini-cli/settings.json",
    ],
    off: /"hooksConfig"\s*:\s*\{[^{}]*?(?:"enabled"\s*:\s*false|"disabled"\s*:\s*\[[^\]]*trustchain)/,
  },
};

export const notesOn = ({ name }: Agent): AgentNotes => NOTES[name] as AgentNotes;

/** Says which setting keeps the agent from running the hook, if one does. */
export function hooksTurnedOff({ agent, folder }: Project): string | undefined {
  const { switchFiles, off } = notesOn(agent);
  for (const file of switchFiles().map((name) => resolve(folder, name))) {
    const [setting] = off.exec(textIfAny(file) ?? "") ?? [];
    if (setting) return `${file} turns hooks off, with ${setting.trim().replace(/\s+/g, " ")}`;
  }
  return undefined;
}
