import { validateHeaderName, validateHeaderValue } from "node:http";
import { usage } from "../../../core/base/usage.js";
import { nameOf, readText } from "../../../system/files.js";

/** Headers may be credentials, so they come from a file, and a message gives only the line's number. */
export async function readHeaders(path: string): Promise<Record<string, string>> {
  const lines = (await readText(path, 2 ** 20)).split(/\r\n?|\n/).map((line) => line.trim());
  const headers = new Map<string, string>();
  for (const [at, line] of lines.entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const [, name = "", value = ""] = /^([^:\s]+)\s*:\s*(.+)$/.exec(line) ?? [];
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw usage(`${nameOf(path)}: line ${at + 1} is not a header, written as Name: value`);
    }
    if (headers.has(name.toLowerCase())) throw usage(`${nameOf(path)}: line ${at + 1} repeats a header`);
    headers.set(name.toLowerCase(), value);
  }
  return Object.fromEntries(headers);
}
