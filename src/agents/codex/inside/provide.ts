/** What Codex finds in its private home. */

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import type { RunFolders } from "../../agent.js";
import { withoutSecrets } from "../../inside/mcp-servers.js";
import { modelCredentials } from "../../inside/model-access.js";
import { jsonText, objectAt, only, readJson, readToml, toml, without } from "../../inside/settings-files.js";
import { sharedSkills, shownFrom } from "../../inside/shown.js";
import type { HomeFile, Provisions } from "../../provisions.js";
import { findLogin, PLACEHOLDER } from "./login.js";
import { backendOf, baseOf, folder, providerOf, serviceUrls, urlsFor, userConfig } from "./model.js";

const SHOWN = [
  "AGENTS.md",
  "AGENTS.override.md",
  "skills",
  "prompts",
  "agents",
  "rules",
  "hooks",
  "themes",
  "plugins/cache",
  ".tmp/plugins",
  ".tmp/plugins.sha",
  ".tmp/marketplaces",
];

/** Settings that may hold a secret, name other projects or places, or belong to its own sandbox. */
const LEFT_OUT =
  /^(model_providers?|\w+_base_url|profiles?|projects|otel|shell_environment_policy|sandbox_\w+|(default_)?permissions|forced_\w+|sqlite_home|log_dir)$/;

const TUNING = /^(name|wire_api|\w+_max_retries|\w+_timeout_ms)$/;

/** Its background server listens on a socket, and the others call services besides its model. */
const FEATURES = { hooks: true, daemon_auto_start: false, apps: false, remote_plugin: false, tool_suggest: false };

/** One layer of settings, as it is inside. */
function layerOf(config: JsonObject): JsonObject {
  return {
    ...without(config, LEFT_OUT),
    mcp_servers: withoutSecrets(objectAt(config, "mcp_servers")),
    features: { ...objectAt(config, "features"), ...FEATURES },
    sandbox_mode: "danger-full-access",
    cli_auth_credentials_store: "file",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
  };
}

const fixed = (name: string, text: string): HomeFile => ({ path: `.codex/${name}`, text: () => text, isFixed: true });

function profiles(): HomeFile[] {
  const names = existsSync(folder()) ? readdirSync(folder()).filter((name) => name.endsWith(".config.toml")) : [];
  return names.map((name) => fixed(name, toml().stringify(layerOf(readToml(join(folder(), name))))));
}

export function provide({ project }: RunFolders): Provisions {
  const config = userConfig();
  const { secret, inside } = findLogin(config);
  const isSubscription = inside?.auth_mode === "chatgpt";
  const used = urlsFor(config, isSubscription);
  // The built-in provider would open a WebSocket, and its settings cannot be changed.
  const provider = {
    name: "trustchain",
    ...only(providerOf(config), TUNING),
    base_url: baseOf(config, isSubscription),
    requires_openai_auth: inside !== undefined,
    supports_websockets: false,
  };
  const settings = {
    ...layerOf(config),
    chatgpt_base_url: backendOf(config),
    model_provider: "trustchain",
    model_providers: { trustchain: provider },
    // It reads a project's hooks only if the project is trusted.
    projects: { [project]: { trust_level: "trusted" } },
  };
  const access = { title: "Codex", placeholder: PLACEHOLDER, secret, used, except: /\/rate-limit-reset-credits./ };
  return {
    credentials: modelCredentials({ ...access, allowed: serviceUrls(config) }),
    files: [
      fixed("config.toml", toml().stringify(settings)),
      fixed("hooks.json", jsonText({ hooks: {}, ...readJson(join(folder(), "hooks.json")) })),
      fixed("auth.json", jsonText(inside ?? {})),
      fixed(".env", ""),
      // It cannot take this lock, so it does not look for updates to its catalogue of plugins.
      fixed(".tmp/plugins.sync.lock", ""),
      ...profiles(),
    ],
    shown: [...shownFrom(folder(), ".codex", SHOWN), ...sharedSkills()],
    ownFolders: [".codex/memories"],
  };
}
