/** Where Codex keeps its settings, and which server they name. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { baseUrl, urlsUnder } from "../../inside/model-access.js";
import { objectAt, readToml, realFolder, textAt } from "../../inside/settings-files.js";

const API = "https://api.openai.com/v1";
const BACKEND = "https://chatgpt.com/backend-api";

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
  return baseUrl(named ?? (isSubscription ? `${backendOf(config)}/codex` : API), "the base URL in Codex's config.toml");
}

/** With a subscription, it asks about the account, its limits and its organisation's rules. */
const ACCOUNT_PATHS = [
  ...["accounts/check", "settings/user", "usage", "rate-limit-reset-credits", "config/bundle"].map(
    (path) => `/wham/${path}`,
  ),
  "/ps/plugins/installed",
];

export const backendOf = (config: JsonObject): string =>
  baseUrl(textAt(config, "chatgpt_base_url") ?? BACKEND, "chatgpt_base_url in Codex's config.toml");

/** What it needs with that kind of login. */
export const urlsFor = (config: JsonObject, isSubscription: boolean): string[] => [
  ...urlsUnder(baseOf(config, isSubscription), ["/responses", "/models"]),
  ...(isSubscription ? urlsUnder(backendOf(config), ACCOUNT_PATHS) : []),
];

export function serviceUrls(own: JsonObject): string[] {
  const all = [{}, own].flatMap((config) => [...urlsFor(config, false), ...urlsFor(config, true)]);
  return [...new Set(all)];
}

/** It fetches this file at each start on a terminal, with no login, and no setting stops that. */
const ANNOUNCEMENTS = "https://raw.githubusercontent.com/openai/codex/main/announcement_tip.toml";

export const modelUrls = (): string[] => [...serviceUrls(userConfig()), ANNOUNCEMENTS];
