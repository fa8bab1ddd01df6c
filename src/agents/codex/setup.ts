/** Setting Codex up, and what keeps it from running the hook. */

import type { AgentSetup } from "../agent.js";
import { inFolder, objectAt, realFolder } from "../inside/settings-files.js";

export const setup: AgentSetup = {
  step: 'Codex skips a hook until you trust it. Start codex here, trust the folder, and accept the hook at "Hooks need review".',
  login: ".codex/auth.json",
  namesSubAgents: true,
  userFiles: () => inFolder(realFolder(".codex", process.env.CODEX_HOME), "config.toml", "hooks.json"),
  otherFiles: () => [
    ".codex/config.toml",
    ...inFolder("/etc/codex", "config.toml", "managed_config.toml", "requirements.toml"),
  ],
  overlays: (settings) => [objectAt(settings, "profiles", String(settings.profile))],
  offSettings: {
    "features.hooks": (value) => value === false,
    "features.codex_hooks": (value) => value === false,
    allow_managed_hooks_only: (value) => value === true,
  },
};
