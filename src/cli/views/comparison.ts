/** Where the models that `mediate` asked disagree. */

import type { Comparison } from "../../mediation/index.js";
import { columns } from "../io/terminal.js";

export function comparisonLines({ models, disagreements }: Comparison): string[] {
  if (models.length === 1) return [];
  if (disagreements.length === 0) return [`The ${models.length} models agree on the level, and on all that sets it.`];
  const heading = disagreements.some(({ on }) => on === "level")
    ? "The models disagree, and the worst level stands:"
    : "The models agree on the level, and disagree on this:";
  const rows = [
    ["", ...models.map((_, index) => `model ${index + 1}`)],
    ...disagreements.map(({ on, answers }) => [on, ...answers.map(String)]),
  ];
  return [heading, ...columns(rows, "  ")];
}
