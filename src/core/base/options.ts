/** Options that carry a limit are closed. A misspelt field would otherwise be dropped, and its limit with it. */

import { quote } from "./refusal.js";
import { usage } from "./usage.js";

/** What a field may hold, where the wrong kind of value could pass unnoticed. Text would be read as a list of letters. */
type Holds = "list" | "any";

/** Makes a check that throws unless the options are an object with only these fields. An undefined field is ignored. */
export function closedOptions<T>(what: string, fields: Readonly<Record<keyof T, Holds>>): (options: T) => void {
  const known = new Map<string, Holds>(Object.entries(fields));
  return (options) => {
    if (typeof options !== "object" || options === null) throw usage(`${what} must be an object`);
    for (const name in options) {
      const holds = known.get(name);
      const value = options[name];
      if (value === undefined) continue;
      if (!holds)
        throw usage(`unknown field ${quote(name)} in ${what}`, `the fields are ${[...known.keys()].join(", ")}`);
      if (holds === "list" && value !== null && !Array.isArray(value)) throw usage(`${name} in ${what} must be a list`);
    }
  };
}
