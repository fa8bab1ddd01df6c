/** Finds Claude Code's login, in the order in which it looks itself. */

import { join } from "node:path";
import { isList, type JsonObject } from "../../../core/json/value.js";
import { known, refusing, type Secret } from "../../inside/model-access.js";
import { objectAt, readJson, textAt } from "../../inside/settings-files.js";
import { expiryOf, type Subscription, subscriptionSecret } from "../../inside/subscription.js";
import { folder, variablesOf } from "./model.js";

const CLIENT_ID = "9d1c250a-e61b-44d9-88ed-5944d1962f5e";
const OTHER_SERVICE = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)$/;

export interface Login {
  /** The variable that holds the placeholder inside. It decides which header carries it. */
  readonly variable: string;
  readonly secret: Secret;
  /** The subscription's plan, by which it picks a model. */
  readonly plan?: string;
}

export const subscription = (): Subscription => ({
  file: join(folder(), ".credentials.json"),
  tokenUrl: "https://platform.claude.com/v1/oauth/token",
  hint: "run `claude auth login` outside the run",
  tokensIn: (saved) => ({
    access: textAt(saved, "claudeAiOauth", "accessToken"),
    refresh: textAt(saved, "claudeAiOauth", "refreshToken"),
    expires: Number(objectAt(saved, "claudeAiOauth").expiresAt ?? Number.POSITIVE_INFINITY),
  }),
  request: (token) => ({ grant_type: "refresh_token", refresh_token: token, client_id: CLIENT_ID }),
  renewed: (saved, granted) => ({
    ...saved,
    claudeAiOauth: {
      ...objectAt(saved, "claudeAiOauth"),
      accessToken: granted.access_token,
      refreshToken: granted.refresh_token ?? textAt(saved, "claudeAiOauth", "refreshToken"),
      expiresAt: expiryOf(granted),
    },
  }),
});

/** Claude Code knows a key by its last characters. */
export const endOf = (key: string): string => key.slice(-20);

/** A user who has told it not to use the shell's key must not be billed on that key. */
function isDeclined(key: string, state: JsonObject): boolean {
  const { rejected } = objectAt(state, "customApiKeyResponses");
  return isList(rejected) && rejected.includes(endOf(key));
}

const missing = (cause: string, hint: string): Login => ({
  variable: "ANTHROPIC_API_KEY",
  secret: refusing(cause, hint),
});

function storedLogin(state: JsonObject): Login {
  const stored = subscription();
  const saved = readJson(stored.file);
  const plan = textAt(saved, "claudeAiOauth", "subscriptionType");
  if (stored.tokensIn(saved).access)
    return { variable: "CLAUDE_CODE_OAUTH_TOKEN", secret: subscriptionSecret(stored), plan };
  const key = textAt(state, "primaryApiKey");
  if (key) return { variable: "ANTHROPIC_API_KEY", secret: known(key) };
  return missing(
    "Claude Code has no login in a file or a variable, and a run cannot use one in the system's keychain",
    "outside the run, use `claude auth login`, or set ANTHROPIC_API_KEY, or set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints",
  );
}

export function findLogin(settings: JsonObject, state: JsonObject): Login {
  const variables = variablesOf(settings);
  const from = (variable: string): Login | undefined => {
    const value = textAt(variables, variable);
    return value && !isDeclined(value, state) ? { variable, secret: known(value) } : undefined;
  };
  const isOn = (name: string): boolean => /^(1|true|yes|on)$/i.test(String(variables[name]));
  const service = Object.keys(variables).find((name) => OTHER_SERVICE.test(name) && isOn(name));
  if (service) return missing(`a run cannot hold the login that ${service} needs`, "use an API key or a subscription");
  const key = from("ANTHROPIC_AUTH_TOKEN") ?? from("ANTHROPIC_API_KEY");
  if (key) return key;
  if (settings.apiKeyHelper)
    return missing("a run does not call Claude Code's apiKeyHelper", "set ANTHROPIC_API_KEY to what it prints");
  return from("CLAUDE_CODE_OAUTH_TOKEN") ?? storedLogin(state);
}
