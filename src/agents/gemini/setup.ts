/** Setting Gemini CLI up, and what keeps it from running the hook. */

import { isList } from "../../core/json/value.js";
import type { AgentSetup } from "../agent.js";
import { inFolder, realFolder } from "../inside/settings-files.js";

export const setup: AgentSetup = {
  step: "Gemini CLI runs the hook only in a folder that you trust. Start gemini here: from a subfolder it is unguarded.",
  plans: "path matches ~/.gemini/tmp/**/plans/**",
  login: ".gemini/oauth_creds.json",
  readsComments: true,
  userFiles: () => inFolder(realFolder("", process.env.GEMINI_CLI_HOME), ".gemini/settings.json"),
  otherFiles: () => [
    ".gemini/settings.json",
    ...["SETTINGS", "DEFAULTS"].flatMap((name) => process.env[`GEMINI_CLI_SYSTEM_${name}_PATH`] || []),
    ...inFolder("/etc/gemini-cli", "settings.json", "system-defaults.json"),
    ...inFolder("/Library/Application Support/GeminiCli", "settings.json", "system-defaults.json"),
  ],
  offSettings: {
    "hooksConfig.enabled": (value) => value === false,
    "hooksConfig.disabled": (value) => isList(value) && value.some((name) => String(name).includes("trustchain")),
  },
};
