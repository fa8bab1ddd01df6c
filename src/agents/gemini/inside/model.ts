/** Where Gemini CLI keeps its settings, and which servers they name. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { exists } from "../../../system/files.js";
import { baseUrl, urlsUnder } from "../../inside/model-access.js";
import { readVariables, realFolder, textAt } from "../../inside/settings-files.js";

const API = "https://generativelanguage.googleapis.com";
const CODE_ASSIST = "https://cloudcode-pa.googleapis.com";

/** With a subscription, it asks who the user is as it starts. */
const USER_INFO = "https://www.googleapis.com/oauth2/v2/userinfo";

const METHODS = [
  ...["streamGenerateContent", "generateContent", "countTokens", "loadCodeAssist", "retrieveUserQuota"],
  ...["listExperiments", "fetchAdminControls", "recordCodeAssistMetrics"],
];

const home = (): string => realFolder("", process.env.GEMINI_CLI_HOME);
export const folder = (): string => join(home(), ".gemini");

/** The shell's win over those in the home's files. A project's `.env` is never asked, since the agent could write one. */
export function userVariables(): JsonObject {
  const file = [join(folder(), ".env"), join(home(), ".env")].find(exists);
  return { ...(file && readVariables(file)), ...process.env };
}

const baseIn = (variables: JsonObject, name: string, usual: string): string =>
  baseUrl(textAt(variables, name) ?? usual, name);

export function keyUrls(variables: JsonObject): string[] {
  const version = textAt(variables, "GOOGLE_GENAI_API_VERSION") ?? "v1beta";
  return [`${baseIn(variables, "GOOGLE_GEMINI_BASE_URL", API)}/${encodeURIComponent(version)}/models/`];
}

export function subscriptionUrls(variables: JsonObject): string[] {
  const paths = METHODS.map((method) => `/v1internal:${method}`);
  return [...urlsUnder(baseIn(variables, "CODE_ASSIST_ENDPOINT", CODE_ASSIST), paths), USER_INFO];
}

export function modelUrls(): string[] {
  const variables = userVariables();
  return [...new Set([...keyUrls({}), ...keyUrls(variables), ...subscriptionUrls(variables)])];
}
