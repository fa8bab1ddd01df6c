import * as v from "valibot";
import { quote } from "../base/refusal.js";
import { names } from "../json/shape.js";
import type { AnyCaveat, CaveatDefinition, Fault, Situation } from "./definition.js";
import { staysInside } from "./paths-and-hosts.js";
import { listed } from "./scope.js";
import { unicodeFormNote } from "./unicode-form.js";

const matches = (pattern: string, resource: string, inside: () => boolean | undefined): boolean =>
  pattern.endsWith("*") ? resource.startsWith(pattern.slice(0, -1)) && inside() === true : resource === pattern;

function check(patterns: readonly string[], { args }: Situation): Fault | undefined {
  const code = "resource_not_allowed";
  const resource = args.get("resource");
  if (typeof resource !== "string") {
    return {
      code,
      message: 'the call needs a "resource" argument that is text',
      hint: "name the resource among the call's arguments",
      topic: "resource_missing",
    };
  }
  const inside = (): boolean | undefined => args.scan("resource", staysInside);
  const allows = (text: string): boolean => patterns.some((pattern) => matches(pattern, text, inside));
  if (allows(resource)) return undefined;
  const reason = inside()
    ? unicodeFormNote(resource, allows)
    : ': it holds a ".." segment, a control character or too much percent-encoding';
  return { code, message: `resource ${quote(resource)} is not allowed${reason}` };
}

function widens(patterns: readonly string[], { type, value }: AnyCaveat): boolean {
  if (type !== "resource" && type !== "resource_in") return false;
  const allowed = [value].flat() as string[];
  const covers = (wide: string, narrow: string): boolean =>
    wide === narrow || (wide.endsWith("*") && matches(wide, narrow.replace(/\*$/, ""), () => staysInside(narrow)));
  return patterns.some((pattern) => !allowed.some((wide) => covers(wide, pattern)));
}

export const resource: CaveatDefinition<string> = {
  shape: v.string(),
  needs: "args",
  check: (pattern, situation) => check([pattern], situation),
  widens: (pattern, above) => widens([pattern], above),
  describe: (pattern) => `resource ${pattern}`,
  constrains: () => ["resource"],
};

export const resourceIn: CaveatDefinition<string[]> = {
  shape: names,
  needs: "args",
  check,
  widens,
  describe: (patterns) => `resources ${listed(patterns)}`,
  constrains: () => ["resource"],
};

/** The caveat types that bound what a call may touch. */
export const BOUNDS: readonly string[] = [
  "resource",
  "resource_in",
  "arg",
  "context",
  "custom",
  "where",
  "entries",
  "shell_where",
  "shell_entries",
];

export const anyResource: CaveatDefinition<true> = {
  shape: v.literal(true),
  needs: "chain",
  check: () => undefined,
  widens: (_, above) => BOUNDS.includes(above.type),
  describe: () => "any resource",
};
