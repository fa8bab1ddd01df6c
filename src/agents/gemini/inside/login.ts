/** Finds Gemini CLI's login. */

import { createDecipheriv, scryptSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "../../../core/json/value.js";
import { known, refusing, type Secret } from "../../inside/model-access.js";
import { readJson, textAt } from "../../inside/settings-files.js";
import { expiryOf, type Subscription, subscriptionSecret } from "../../inside/subscription.js";
import { installedClient } from "./client.js";
import { folder } from "./model.js";

export const BY_KEY = "gemini-api-key";
export const BY_SUBSCRIPTION = "oauth-personal";

const HINT = "outside the run, set GEMINI_API_KEY, or start `gemini` and sign in with Google";

export interface Login {
  readonly type: typeof BY_KEY | typeof BY_SUBSCRIPTION;
  readonly secret: Secret;
}

export const subscription = (): Subscription => ({
  file: join(folder(), "oauth_creds.json"),
  tokenUrl: "https://oauth2.googleapis.com/token",
  hint: HINT,
  tokensIn: (saved) => ({
    access: textAt(saved, "access_token"),
    refresh: textAt(saved, "refresh_token"),
    expires: Number(saved.expiry_date ?? Number.POSITIVE_INFINITY),
  }),
  request: (token) => new URLSearchParams({ grant_type: "refresh_token", refresh_token: token, ...installedClient() }),
  renewed: (saved, granted) => ({
    ...saved,
    access_token: granted.access_token,
    refresh_token: granted.refresh_token ?? saved.refresh_token,
    id_token: granted.id_token ?? saved.id_token,
    expiry_date: expiryOf(granted),
  }),
});

/** Where there is no keychain, it keeps a key in a file that is sealed with the names of the machine and the user. */
function storedKey(): string | undefined {
  try {
    const parts = readFileSync(join(folder(), "gemini-credentials.json"), "utf8").split(":");
    const [nonce, tag, sealed] = parts.map((part) => Buffer.from(part, "hex")) as [Buffer, Buffer, Buffer];
    const key = scryptSync("gemini-cli-oauth", `${hostname()}-${userInfo().username}-gemini-cli`, 32);
    const cipher = createDecipheriv("aes-256-gcm", key, nonce, { authTagLength: 16 }).setAuthTag(tag);
    const entries = JSON.parse(Buffer.concat([cipher.update(sealed), cipher.final()]).toString());
    return textAt(JSON.parse(entries["gemini-cli-api-key"]["default-api-key"]), "token", "accessToken");
  } catch {
    return undefined;
  }
}

const NO_LOGIN = refusing(
  "Gemini CLI has no login in a file or a variable, and a run cannot use one in the system's keychain",
  HINT,
);

function typeOf(settings: JsonObject, variables: JsonObject): string {
  const chosen = textAt(settings, "security", "auth", "selectedType");
  if (chosen) return chosen;
  if (variables.GOOGLE_GENAI_USE_GCA === "true") return BY_SUBSCRIPTION;
  return variables.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : BY_KEY;
}

export function findLogin(settings: JsonObject, variables: JsonObject): Login {
  const type = typeOf(settings, variables);
  if (type === BY_SUBSCRIPTION) {
    const stored = subscription();
    return { type, secret: stored.tokensIn(readJson(stored.file)).access ? subscriptionSecret(stored) : NO_LOGIN };
  }
  if (type !== BY_KEY && type !== "gateway")
    return { type: BY_KEY, secret: refusing(`a run cannot hold Gemini CLI's ${type} login`, HINT) };
  const key = textAt(variables, "GEMINI_API_KEY") ?? storedKey();
  return { type: BY_KEY, secret: key ? known(key) : NO_LOGIN };
}
