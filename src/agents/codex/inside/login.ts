/** Finds Codex's login, and makes the one that stands for it inside. */

import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { known, refusing, type Secret } from "../../inside/model-access.js";
import { objectAt, only, readJson, readVariables, textAt } from "../../inside/settings-files.js";
import { type Subscription, subscriptionSecret } from "../../inside/subscription.js";
import { folder, providerName, providerOf } from "./model.js";

export const PLACEHOLDER = "sk-trustchain-placeholder-for-codex";

const CLIENT_ID = "app_EMoamEEZ73f0CkXaXp7hrann";
const ACCOUNT = "https://api.openai.com/auth";
const HINT = "run `codex login` outside the run";

/** How long Codex keeps a token that does not say when it expires. */
const KEPT_FOR = 8 * 24 * 3_600_000;

export interface Login {
  readonly secret: Secret;
  /** What `auth.json` holds inside. Undefined for a provider that takes no login. */
  readonly inside?: JsonObject;
}

function claimsOf(token: string | undefined): JsonObject {
  try {
    return objectAt(JSON.parse(Buffer.from(token?.split(".")[1] ?? "", "base64url").toString()));
  } catch {
    return {};
  }
}

function expiryIn(saved: JsonObject): number {
  const { exp } = claimsOf(textAt(saved, "tokens", "access_token"));
  return typeof exp === "number" ? exp * 1000 : (Date.parse(String(saved.last_refresh)) || 0) + KEPT_FOR;
}

export const subscription = (): Subscription => ({
  file: join(folder(), "auth.json"),
  tokenUrl: "https://auth.openai.com/oauth/token",
  hint: HINT,
  tokensIn: (saved) => ({
    access: textAt(saved, "tokens", "access_token"),
    refresh: textAt(saved, "tokens", "refresh_token"),
    expires: expiryIn(saved),
  }),
  request: (token) => ({ grant_type: "refresh_token", refresh_token: token, client_id: CLIENT_ID }),
  renewed: (saved, granted) => ({
    ...saved,
    tokens: {
      ...objectAt(saved, "tokens"),
      access_token: granted.access_token,
      refresh_token: granted.refresh_token ?? textAt(saved, "tokens", "refresh_token"),
      id_token: granted.id_token ?? textAt(saved, "tokens", "id_token"),
    },
    last_refresh: new Date().toISOString(),
  }),
});

/** Codex reads its plan and account from the identity token, and checks no signature. This login is never due. */
function standIn(saved: JsonObject): JsonObject {
  const account = objectAt(claimsOf(textAt(saved, "tokens", "id_token")), ACCOUNT);
  const parts = [
    { alg: "none" },
    { [ACCOUNT]: only(account, /^chatgpt_(plan_type|account_id|user_id|account_is_fedramp)$/) },
    "unsigned",
  ];
  return {
    auth_mode: "chatgpt",
    tokens: {
      id_token: parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join("."),
      access_token: PLACEHOLDER,
      refresh_token: "",
      account_id: textAt(saved, "tokens", "account_id"),
    },
    last_refresh: "2999-01-01T00:00:00Z",
  };
}

const byKey = (secret: Secret): Login => ({ secret, inside: { auth_mode: "apikey", OPENAI_API_KEY: PLACEHOLDER } });

function openAiLogin(config: JsonObject, variables: JsonObject): Login {
  const given = textAt(variables, "CODEX_API_KEY");
  if (given) return byKey(known(given));
  const stored = subscription();
  const saved = readJson(stored.file);
  const key = textAt(saved, "OPENAI_API_KEY");
  const mode = textAt(saved, "auth_mode") ?? (key ? "apikey" : "chatgpt");
  if (mode === "apikey" && key) return byKey(known(key));
  if (mode !== "apikey" && mode !== "chatgpt")
    return byKey(refusing("a run cannot hold this kind of Codex login", HINT));
  if (stored.tokensIn(saved).access) return { secret: subscriptionSecret(stored), inside: standIn(saved) };
  if ((config.cli_auth_credentials_store ?? "file") !== "file") {
    const hint = `set cli_auth_credentials_store = "file" in config.toml, and ${HINT}`;
    return byKey(refusing("a run cannot use a Codex login in the system's keychain", hint));
  }
  const usual = textAt(variables, "OPENAI_API_KEY");
  return byKey(usual ? known(usual) : refusing("Codex is not logged in", HINT));
}

export function findLogin(config: JsonObject): Login {
  const provider = providerOf(config);
  const variables = { ...process.env, ...readVariables(join(folder(), ".env")) };
  const variable = textAt(provider, "env_key");
  const key = variable ? textAt(variables, variable) : textAt(provider, "experimental_bearer_token");
  if (key) return byKey(known(key));
  if (variable)
    return byKey(refusing(`${variable}, which Codex's provider needs, is not set`, "set it outside the run"));
  if (provider.requires_openai_auth) return openAiLogin(config, variables);
  const needsOther = Object.keys(only(provider, /auth$|^aws$|^gcp$|headers$/)).some((name) => provider[name]);
  if (!needsOther && provider.base_url) return { secret: async () => undefined };
  const cause = `a run cannot hold the login of Codex's provider ${providerName(config)}`;
  return byKey(refusing(cause, "give the provider a base_url and an env_key in config.toml"));
}
