/** Where Claude Code keeps its settings, and which server they name. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { baseUrl, urlsUnder } from "../../inside/model-access.js";
import { objectAt, readJson, realFolder, textAt } from "../../inside/settings-files.js";

const SERVICE = "https://api.anthropic.com";

export const folder = (): string => realFolder(".claude", process.env.CLAUDE_CONFIG_DIR);
export const userSettings = (): JsonObject => readJson(join(folder(), "settings.json"));

/** Those of its settings win over the shell's. A project's settings are never asked. */
export const variablesOf = (settings: JsonObject): JsonObject => ({ ...process.env, ...objectAt(settings, "env") });

export const baseOf = (variables: JsonObject): string =>
  baseUrl(textAt(variables, "ANTHROPIC_BASE_URL") ?? SERVICE, "ANTHROPIC_BASE_URL");

/** As it starts, it asks its maker for the rules of the user's organisation. */
const POLICIES = ["/api/claude_code/settings", "/api/claude_code/policy_limits"];

export const urlsAt = (base: string): string[] =>
  urlsUnder(base, ["/v1/messages", "/v1/models", ...(base === SERVICE ? POLICIES : [])]);

export const modelUrls = (): string[] => [...new Set([SERVICE, baseOf(variablesOf(userSettings()))].flatMap(urlsAt))];
