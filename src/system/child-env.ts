/** What a program that trustchain starts may see of its environment. */
import { resolve } from "node:path";
import { userPath } from "./user-path.js";

const WITHHELD = /^TRUSTCHAIN_(?:KEY|PASSPHRASE_FILE|LEDGER|RECORDER)$/i;

const alsoWithheld = new Set<string>();

/** For a variable that is a secret only when trustchain itself uses it. */
export const withhold = (name: string): void => void alsoWithheld.add(name);

/** The environment, without the settings that would let the program sign or write to the ledger. */
export function childEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !WITHHELD.test(name) && !alsoWithheld.has(name)),
  );
}

/** A guard that a signer starts keeps the way to the ledger, or it would miss what is revoked there. */
export function guardEnvironment(): NodeJS.ProcessEnv {
  const { TRUSTCHAIN_LEDGER, TRUSTCHAIN_RECORDER } = process.env;
  return { ...childEnvironment(), TRUSTCHAIN_LEDGER, TRUSTCHAIN_RECORDER };
}

/** What would let a helper sign as its parent. */
const PARENTS_OWN = /^(?:TRUSTCHAIN_(?:KEY|TOKEN|PASSPHRASE_FILE)|SSH_AUTH_SOCK)$/i;

/** A helper has a token and a key of its own. It runs its own gates, so it keeps its parent's way to the ledger. */
export function helperEnvironment(own: { token: string; key: string }, settings: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !PARENTS_OWN.test(name)));
  // A helper may change its working directory.
  for (const name of ["TRUSTCHAIN_HOME", "TRUSTCHAIN_CONFIG"]) env[name] &&= resolve(userPath(env[name]));
  return { ...env, ...settings, TRUSTCHAIN_TOKEN: own.token, TRUSTCHAIN_KEY: own.key };
}
