/**
 * This folder is for agents that are programs: `agent/` holds a token, and each other file guards one framework's tools.
 *
 * What those files share.
 */

import { closedOptions } from "../core/base/options.js";
import { quote, type Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { explainToModel, REFUSED } from "../gate/advice.js";
import type { Refused } from "../gate/gatekeeper.js";
import type { CallOptions } from "./agent/agent.js";

export type ToolOptions = Pick<CallOptions, "wait">;

export const checkToolOptions = closedOptions<ToolOptions>("the tools' options", { wait: "any" });

/** What a tool's schema made of its input, as it is signed: a date or a URL becomes its text. */
export function jsonFormOf(value: unknown): unknown {
  if (value instanceof Date || value instanceof URL) return value.toJSON();
  if (Array.isArray(value)) return value.map(jsonFormOf);
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, jsonFormOf(item)]));
}

export const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** A refusal as a tool's result. */
export const resultOf = ({ error, record }: Refused): string => explainToModel(error, record);

export const isRefusalResult = (output: unknown): output is string =>
  typeof output === "string" && output.startsWith(REFUSED);

export function cannotGuard(name: unknown, cause: string): Refusal {
  return usage(
    `the tool ${quote(String(name))} cannot be guarded, since ${cause}`,
    "leave it out, or write it as a function tool that this program runs",
  );
}
