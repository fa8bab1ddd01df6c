/** Where Codex keeps its settings, and which server they name. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { baseUrl, urlsUnder } from "../../inside/model-access.js";
import { objectAt, readToml, realFolder, textAt } from "../../inside/settings-files.js";

const API = "https://api.openai.com/v1";
const CHATGPT = "https://chatgpt.com/backend-api/codex";

/** Providers that Codex knows without a table. */
const BUILT_IN: JsonObject = {
  ollama: { name: "Ollama", base_url: "http://localhost:11434/v1" },
  lmstudio: { name: "LM Studio", base_url: "http://localhost:1234/v1" },
};

export const folder = (): string => realFolder(".codex", process.env.CODEX_HOME);
export const userConfig = (): JsonObject => readToml(join(folder(), "config.toml"));

export const providerName = (config: JsonObject): string => textAt(config, "model_provider") ?? "openai";

export function providerOf(config: JsonObject): JsonObject {
  const name = providerName(config);
  if (name === "openai") return { name: "OpenAI", base_url: config.openai_base_url, requires_openai_auth: true };
  return { ...objectAt(BUILT_IN, name), ...objectAt(config, "model_providers", name) };
}

export function baseOf(config: JsonObject, isSubscription: boolean): string {
  const named = textAt(providerOf(config), "base_url");
  return baseUrl(named ?? (isSubscription ? CHATGPT : API), "the base URL in Codex's config.toml");
}

/** With a subscription, it asks about the account, its limits and its organisation's rules. */
export const ACCOUNT_URLS = urlsUnder("https://chatgpt.com/backend-api", [
  ...["/wham/accounts/check", "/wham/settings/user", "/wham/usage", "/wham/config/bundle", "/ps/plugins/installed"],
  "/wham/rate-limit-reset-credits",
]);

export const urlsAt = (base: string): string[] => urlsUnder(base, ["/responses", "/models"]);

export const modelUrls = (): string[] => [
  ...new Set([API, CHATGPT, baseOf(userConfig(), false)].flatMap(urlsAt)),
  ...ACCOUNT_URLS,
];
