/** What Claude Code finds in its private home. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import type { RunFolders } from "../../agent.js";
import { withoutSecrets } from "../../inside/mcp-servers.js";
import { modelCredentials } from "../../inside/model-access.js";
import {
  jsonText,
  objectAt,
  only,
  readJson,
  realFolder,
  variablesNamed,
  without,
} from "../../inside/settings-files.js";
import { shownFrom } from "../../inside/shown.js";
import type { HomeFile, Provisions } from "../../provisions.js";
import { endOf, findLogin } from "./login.js";
import { baseOf, folder, modelUrls, urlsAt, userSettings, variablesOf } from "./model.js";
import { OVERRIDES } from "./overrides.js";

const PLACEHOLDER = "sk-ant-trustchain-placeholder-for-claude-code";

/** Variables that choose a model or tune the agent. Any other, in the shell or in its settings, could be a secret. */
const PASSED =
  /^(ANTHROPIC_(BASE_URL|BETAS|\w*MODEL\w*)|CLAUDE_CODE_(SUBAGENT_MODEL|EFFORT_LEVEL|(MAX|DISABLE|EXPERIMENTAL)_\w+)|DISABLE_PROMPT_CACHING\w*|ENABLE_TOOL_SEARCH|MAX_\w+_TOKENS|(API|BASH|MCP)_\w*(TIMEOUT|TIMEOUT_MS|LENGTH))$/;

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
};

const SHOWN = [
  ...["CLAUDE.md", "rules", "skills", "commands", "agents", "workflows", "output-styles", "hooks", "themes"],
  ...["keybindings.json", "statusline.sh", "statusline-command.sh"],
  ...["cache", "marketplaces", "installed_plugins.json", "known_marketplaces.json"].map((name) => `plugins/${name}`),
];

const LOGIN_SETTINGS = /^(env|\w+Helper|aws\w+|gcp\w+|forceLogin\w+|mcpServers)$/;
const PREFERENCES =
  /^(theme|editorMode|verbose|autoCompactEnabled|lastOnboardingVersion|lastReleaseNotesSeen|bypassPermissionsModeAccepted)$/;
const PROJECT_CHOICES =
  /^(allowedTools|(enabled|disabled)Mcp\w*Servers|hasCompletedProjectOnboarding|hasClaudeMdExternalIncludes\w+)$/;

function settingsFile(name: string, settings: JsonObject): HomeFile {
  return { path: `.claude/${name}`, text: () => jsonText(settings), isFixed: true };
}

function parsedOrEmpty(text: string | undefined): JsonObject {
  try {
    return objectAt(JSON.parse(text ?? "{}"));
  } catch {
    return {};
  }
}

/** It must write this file. What it wrote is kept, but for variables, which could turn its hooks off. */
function stateFile(real: JsonObject, project: string): HomeFile {
  const text = (before: string | undefined): string => {
    const own = without(parsedOrEmpty(before), /^env$/);
    const outside = objectAt(real, "projects", project);
    const here = {
      ...only(outside, PROJECT_CHOICES),
      ...objectAt(own, "projects", project),
      mcpServers: withoutSecrets(objectAt(outside, "mcpServers")),
      // It runs no hook in a folder that is not trusted.
      hasTrustDialogAccepted: true,
    };
    return jsonText({
      ...own,
      ...only(real, PREFERENCES),
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [endOf(PLACEHOLDER)], rejected: [] },
      mcpServers: withoutSecrets(objectAt(real, "mcpServers")),
      projects: { ...objectAt(own, "projects"), [project]: here },
    });
  };
  return { path: ".claude.json", text };
}

export function provide({ project }: RunFolders): Provisions {
  const settings = userSettings();
  const variables = variablesOf(settings);
  const state = readJson(join(realFolder("", process.env.CLAUDE_CONFIG_DIR), ".claude.json"));
  const { variable, secret, plan } = findLogin(settings, state);
  const organisation = readJson(join(folder(), "remote-settings.json"));
  const access = { title: "Claude Code", placeholder: PLACEHOLDER, secret, used: urlsAt(baseOf(variables)) };
  return {
    env: {
      ...variablesNamed(variables, PASSED),
      ...QUIET,
      ...(plan && { CLAUDE_CODE_SUBSCRIPTION_TYPE: plan }),
      [variable]: PLACEHOLDER,
    },
    credentials: modelCredentials({ ...access, allowed: modelUrls() }),
    files: [
      settingsFile("settings.json", { ...without(settings, LOGIN_SETTINGS), ...OVERRIDES }),
      settingsFile("remote-settings.json", without(organisation, LOGIN_SETTINGS)),
      stateFile(state, project),
    ],
    shown: shownFrom(folder(), ".claude", SHOWN),
    ownFolders: ["plans", "projects", "tasks", "todos", "agent-memory"].map((name) => `.claude/${name}`),
  };
}
