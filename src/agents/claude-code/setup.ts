/** Setting Claude Code up, and what keeps it from running the hook. */

import { homedir } from "node:os";
import { join } from "node:path";
import { isList } from "../../core/json/value.js";
import type { AgentSetup } from "../agent.js";
import { inFolder, namesIn, realFolder } from "../inside/settings-files.js";

function managedIn(folder: string): string[] {
  const parts = join(folder, "managed-settings.d");
  const names = namesIn(parts).filter((name) => /^[^.].*\.json$/.test(name));
  return [join(folder, "managed-settings.json"), ...inFolder(parts, ...names)];
}

export const setup: AgentSetup = {
  step: "Restart claude if it is running. With --bare, --safe-mode or --restricted it does not run the hook.",
  plans: "path under ~/.claude/plans",
  login: ".credentials.json",
  namesSubAgents: true,
  userFiles: () =>
    inFolder(realFolder(".claude", process.env.CLAUDE_CONFIG_DIR), "settings.json", "remote-settings.json"),
  otherFiles: () => [
    ...inFolder(".claude", "settings.local.json", "settings.json"),
    join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
    ...["/etc/claude-code", "/Library/Application Support/ClaudeCode"].flatMap(managedIn),
  ],
  offSettings: {
    disableAllHooks: (value) => value === true,
    allowManagedHooksOnly: (value) => value === true,
    strictPluginOnlyCustomization: (value) => value === true || (isList(value) && value.includes("hooks")),
  },
  offVariables: ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"],
};
