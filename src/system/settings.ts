/**
 * Values for flags and options that were not given: from `TRUSTCHAIN_*`, then `--config`, then the user's file. Never from the
 * working directory, because `verify` runs inside checkouts that it does not trust.
 */
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { within } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { anyObject, shaped } from "../core/json/shape.js";
import { exists, readText } from "./files.js";
import { userConfigFiles } from "./home.js";
import { checkedSettings, parseSettingsText } from "./settings-text.js";
import { pathInVariable } from "./user-path.js";

const word = v.optional(v.string());
const words = v.optional(v.union([v.string(), v.array(v.string())], "must be text, or a list of texts"));

/** One credential's hosts have commas between them, so a variable parts several credentials by spaces. */
const credentials = v.optional(v.union([v.string(), v.array(v.string())], "must be text, or a list of texts"));

const SETTINGS = {
  key: word,
  passphrase_file: word,
  root: words,
  trust: word,
  audience: word,
  max_age: word,
  revocations: words,
  require_sealed: v.optional(v.boolean()),
  ledger: word,
  gate: word,
  gate_key: word,
  recorder: word,
  kernel: word,
  mode: word,
  credential: credentials,
};

export interface Setting {
  /** What messages call its source. */
  readonly place: string;
  readonly texts: readonly string[];
  /** Relative paths start here. */
  readonly folder?: string;
}

type Layer = (name: keyof typeof SETTINGS) => Setting | undefined;

const TRUTH: Readonly<Record<string, string>> = { 1: "true", true: "true", 0: "false", false: "false" };

const fromEnvironment: Layer = (name) => {
  const place = `TRUSTCHAIN_${name.toUpperCase()}`;
  const text = process.env[place]?.trim();
  if (!text) return undefined;
  if (SETTINGS[name] === words) return { place, texts: text.startsWith("{") ? [text] : text.split(/\s*,\s*/) };
  if (SETTINGS[name] === credentials) return { place, texts: text.split(/(?<![,\s])\s+(?![,\s])/) };
  if (SETTINGS[name] === word) return { place, texts: [text] };
  if (!Object.hasOwn(TRUTH, text)) throw usage(`${place} must be true or false`);
  return { place, texts: [TRUTH[text] as string] };
};

async function fromFile(path: string): Promise<Layer> {
  const text = await readText(path, 2 ** 20);
  const parsed = await parseSettingsText(path, text);
  const check = (): v.InferInput<v.StrictObjectSchema<typeof SETTINGS, undefined>> =>
    shaped(v.strictObject(SETTINGS), shaped(anyObject, parsed, "configuration"), "configuration");
  const values = checkedSettings(text, () => within(path, check, "usage"));
  return (name) =>
    values[name] === undefined
      ? undefined
      : { place: `${path}: ${name}`, texts: [values[name]].flat().map(String), folder: dirname(resolve(path)) };
}

/** Looks up a setting by its flag's name, such as `gateKey`. The source that counts for most has rank 0. */
export async function loadSettings(
  config: string | undefined,
): Promise<(flag: string) => (Setting & { rank: number }) | undefined> {
  const own = userConfigFiles().filter(exists);
  if (own.length > 1) throw usage(`there are two configuration files, ${own.join(" and ")}`, "keep one");
  const chosen = config ?? pathInVariable("TRUSTCHAIN_CONFIG");
  const layers = [fromEnvironment, ...(await Promise.all([chosen ?? [], own].flat().map(fromFile)))];
  return (flag) => {
    const found = layers.map((layer) => layer(flag.replace(/[A-Z]/g, "_$&").toLowerCase() as keyof typeof SETTINGS));
    const rank = found.findIndex(Boolean);
    return rank < 0 ? undefined : { ...(found[rank] as Setting), rank };
  };
}
