import { attempt, Refusal, within } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import type { Json } from "../core/json/value.js";
import { nameOf } from "./files.js";
import { withSlip } from "./typing-slips.js";
/** A file that people edit: JSON if its name says so, and otherwise YAML. Nothing in it is run or imported. */
export async function parseSettingsText(path: string, text: string): Promise<Json> {
  // Nothing here is signed as it is spelled, so 8.0 is 8, as it is in YAML.
  const plain = (): Json => JSON.parse(JSON.stringify(parseJson(text)));
  if (path.toLowerCase().endsWith(".json")) return within(nameOf(path), plain, "unreadable");
  const { loadYaml } = await import("./yaml-loader.js");
  try {
    return loadYaml(path, text) ?? {};
  } catch (error) {
    const { reason = "it cannot be parsed", mark } = error as { reason?: string; mark?: { line: number } };
    const message = `${nameOf(path)}: not valid YAML: ${reason}${mark ? ` (line ${mark.line + 1})` : ""}`;
    throw withSlip(new Refusal("unreadable", message), text, { isParsed: false });
  }
}

/** Runs a check of what `parseSettingsText` made of `text`. A refusal names any slip in the text that may be its cause. */
export function checkedSettings<T>(text: string, check: () => T): T {
  const value = attempt(check);
  if (value instanceof Refusal) throw withSlip(value, text, { isParsed: true });
  return value;
}
