/** What Gemini CLI finds in its private home. */

import { join } from "node:path";
import { isList, type Json, type JsonObject } from "../../../core/json/value.js";
import type { RunFolders } from "../../agent.js";
import { withoutSecrets } from "../../inside/mcp-servers.js";
import { modelCredentials } from "../../inside/model-access.js";
import { jsonText, objectAt, readJson, variablesNamed } from "../../inside/settings-files.js";
import { sharedSkills, shownFrom } from "../../inside/shown.js";
import type { Provisions } from "../../provisions.js";
import { BY_KEY, findLogin } from "./login.js";
import { folder, keyUrls, modelUrls, subscriptionUrls, userVariables } from "./model.js";

const PLACEHOLDER = "trustchain-placeholder-for-gemini";

const PASSED =
  /^(GEMINI_(MODEL|API_KEY_AUTH_MECHANISM|CLI_NO_RELAUNCH)|GOOGLE_(GEMINI_BASE_URL|GENAI_API_VERSION|CLOUD_PROJECT(_ID)?)|CODE_ASSIST_ENDPOINT)$/;

const SHOWN = ["GEMINI.md", "skills", "commands", "agents", "extensions", "policies", "hooks", "keybindings.json"];

/** Variables outrank the project's settings. It runs no hook in a folder that is not trusted. */
const OVERRIDES = { GEMINI_SANDBOX: "false", GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_TELEMETRY_ENABLED: "false" };

/** It sets this for each command itself, so the run must know. */
const GIT = { GIT_CONFIG_NOSYSTEM: "1" };

const listOf = (value: Json | undefined): readonly Json[] => (isList(value) ? value : []);

/** Started in a subfolder, it would miss the project's guard. It runs a hook that is listed twice only once. */
function withGuard(hooks: JsonObject, project: string): JsonObject {
  const theirs = objectAt(readJson(join(project, ".gemini/settings.json")), "hooks");
  const events = Object.entries(theirs).map(([event, entries]) => {
    const guards = listOf(entries).filter((entry) => /\bhook gemini\b|TRUSTCHAIN_RUN/.test(JSON.stringify(entry)));
    return [event, [...listOf(hooks[event]), ...guards]];
  });
  return { ...hooks, ...Object.fromEntries(events) };
}

function settingsInside(settings: JsonObject, project: string, selectedType: string): JsonObject {
  const changed = (name: string, changes: JsonObject): JsonObject => ({
    [name]: { ...objectAt(settings, name), ...changes },
  });
  return {
    ...settings,
    mcpServers: withoutSecrets(objectAt(settings, "mcpServers")),
    hooks: withGuard(objectAt(settings, "hooks"), project),
    telemetry: { enabled: false },
    ...changed("hooksConfig", { enabled: true }),
    // Redaction would take the proxy's address and the placeholders away from its commands.
    ...changed("security", {
      auth: { selectedType },
      toolSandboxing: false,
      environmentVariableRedaction: { enabled: false },
    }),
    ...changed("tools", { sandbox: false }),
    ...changed("privacy", { usageStatisticsEnabled: false }),
    ...changed("general", { enableAutoUpdate: false, enableAutoUpdateNotification: false }),
    ...changed("ide", { enabled: false, hasSeenNudge: true }),
  };
}

export function provide({ project }: RunFolders): Provisions {
  const settings = readJson(join(folder(), "settings.json"));
  const variables = userVariables();
  const { type, secret } = findLogin(settings, variables);
  const used = type === BY_KEY ? keyUrls(variables) : subscriptionUrls(variables);
  const login: Record<string, string> =
    type === BY_KEY
      ? { GEMINI_API_KEY: PLACEHOLDER }
      : { GOOGLE_GENAI_USE_GCA: "true", GOOGLE_CLOUD_ACCESS_TOKEN: PLACEHOLDER };
  const inside = jsonText(settingsInside(settings, project, type));
  return {
    env: { ...variablesNamed(variables, PASSED), ...OVERRIDES, ...GIT, ...login },
    credentials: modelCredentials({
      title: "Gemini CLI",
      placeholder: PLACEHOLDER,
      secret,
      used,
      allowed: modelUrls(),
    }),
    files: [
      { path: ".gemini/settings.json", text: () => inside, isFixed: true },
      { path: ".gemini/.env", text: () => "", isFixed: true },
    ],
    shown: [...shownFrom(folder(), ".gemini", SHOWN), ...sharedSkills()],
    ownFolders: [".gemini/tmp"],
  };
}
