/** Where keys, the ledger and the user's configuration live. Nothing here depends on the working directory. */
import { isAbsolute, join, resolve } from "node:path";
import envPaths from "env-paths";
import { Refusal } from "../core/base/refusal.js";

function folderFor(kind: "data" | "config"): string {
  if (process.env.TRUSTCHAIN_HOME) return resolve(process.env.TRUSTCHAIN_HOME);
  const usual = envPaths("trustchain", { suffix: "" })[kind];
  if (isAbsolute(usual)) return usual;
  // An empty HOME would otherwise let a checkout supply `.config/trustchain/config.json`, and so a root.
  throw new Refusal("usage", `the user's ${kind} folder is not an absolute path; set TRUSTCHAIN_HOME`);
}

export const keysFolder = (): string => join(folderFor("data"), "keys");
export const homeLedger = (): string => join(folderFor("data"), "ledger.db");
export const homeKernel = (): string => join(folderFor("config"), "kernel.yaml");

export function userConfigFiles(): string[] {
  return ["config.json", "config.yaml", "config.yml"].map((name) => join(folderFor("config"), name));
}
