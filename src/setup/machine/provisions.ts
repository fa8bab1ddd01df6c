/** What a run gives the program so that it finds this machine's toolchains and registries. It starts no process. */

import { homedir } from "node:os";
import { join } from "node:path";
import type { Credential, Provisions } from "../../agents/provisions.js";
import { sha256 } from "../../core/crypto/hash.js";
import { textOf } from "./found.js";
import type { Machine } from "./index.js";

/** The tokens in the user's `.npmrc` for the registries that `settings` names. Each stays outside. */
function npmTokens(settings: string): (Credential & { readonly place: string })[] {
  const own = textOf(
    process.env.NPM_CONFIG_USERCONFIG || process.env.npm_config_userconfig || join(homedir(), ".npmrc"),
  );
  return [...own.matchAll(/^\s*(\/\/\S+?)\/?:_authToken\s*=\s*["']?([^\s"']+)/gm)].flatMap(
    ([, place = "", text = ""]) => {
      const token = text.replace(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? "");
      if (!token || !settings.includes(`:${place}/`)) return [];
      const { host, pathname } = new URL(`https:${place}/`);
      return {
        place,
        name: `the npm token for ${host}`,
        placeholder: `trustchain-npm-${sha256(place).slice(0, 24)}`,
        hosts: [host],
        covers: (url) => url.pathname.startsWith(pathname),
        secret: () => Promise.resolve(token),
      };
    },
  );
}

export function provisionsOf(machine: Machine): Provisions {
  const parts = Object.values(machine);
  const texts: Record<string, string> = Object.assign({}, ...parts.map(({ files }) => files));
  const credentials = npmTokens(texts[".npmrc"] ?? "");
  for (const { place, placeholder } of credentials) texts[".npmrc"] += `${place}/:_authToken=${placeholder}\n`;
  return {
    env: Object.assign({}, ...parts.map(({ env }) => env)),
    files: Object.entries(texts).map(([path, text]) => ({ path, text: () => text })),
    credentials,
  };
}
