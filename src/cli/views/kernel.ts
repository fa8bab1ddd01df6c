/** A kernel in plain words. */

import { type Denial, describeRule, describeTable, formatDuration, type Kernel } from "../../core/index.js";
import { columns } from "../io/terminal.js";
import type { Names } from "./names.js";

function describeDenial({ actions, where = [] }: Denial): string {
  const rules = where.map((rule) => `${describeRule(rule)}${rule.actions ? ` (for ${rule.actions.join(", ")})` : ""}`);
  return `${actions?.join(", ") ?? "any action"}${rules.length > 0 ? ` with ${rules.join(" and ")}` : ""}`;
}

function describeMediation(
  { actions, mediators, threshold = 1 }: NonNullable<Kernel["mediation"]>,
  who: Names,
): string {
  const names = [...new Set(mediators)].map(who.full);
  return `${actions.join(", ")}, by ${threshold === 1 ? names.join(" or ") : `${threshold} of ${names.join(", ")}`}`;
}

export function kernelLines(kernel: Kernel, who: Names): string[] {
  const {
    deny = [],
    classes = {},
    decay,
    max_lifetime: lifetime,
    max_depth: depth,
    require_fields,
    mediation,
  } = kernel;
  const rows = [
    ...deny.map((denial) => ["refuses", describeDenial(denial)]),
    [
      "classes",
      Object.entries(classes)
        .map(([action, name]) => `${action} (${name})`)
        .join(", "),
    ],
    ["decay", decay && describeTable(decay)],
    ["lifetime", lifetime !== undefined && `at most ${formatDuration(lifetime)}`],
    ["depth", depth !== undefined && `at most ${depth} hop(s)`],
    ["tokens", require_fields && "must state actions, resource bounds, depth and expiry"],
    ["assessed", mediation && describeMediation(mediation, who)],
  ].filter((row): row is string[] => Boolean(row[1]));
  return rows.length > 0 ? columns(rows, "  ") : ["  no rules"];
}
