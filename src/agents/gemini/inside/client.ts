/** Google renews a login only for the client that began it. Its id and secret are read from the installed Gemini CLI. */

import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { Refusal } from "../../../core/base/refusal.js";

const CLIENT = /OAUTH_CLIENT_ID = "([\w.-]+)";\s*(?:var|const) OAUTH_CLIENT_SECRET = "([\w-]+)"/;

function installedScripts(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const program = folders.map((folder) => join(folder, "gemini")).find(existsSync);
  if (!program) return [];
  const bundle = dirname(realpathSync(program));
  return readdirSync(bundle)
    .filter((name) => name.endsWith(".js"))
    .map((name) => join(bundle, name));
}

export function installedClient(): { client_id: string; client_secret: string } {
  for (const script of installedScripts()) {
    const [, id, secret] = CLIENT.exec(readFileSync(script, "latin1")) ?? [];
    if (id && secret) return { client_id: id, client_secret: secret };
  }
  throw new Refusal("unreadable", "the login was not renewed: Gemini CLI's own package was not found on PATH", {
    hint: "start `gemini` once outside the run, which renews it",
  });
}
