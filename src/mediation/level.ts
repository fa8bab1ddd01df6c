/**
 * Sets the level of doubt. Each finding implies a minimum level, called its floor, and the highest floor wins. So no
 * finding can lower the level.
 */
import type { Level } from "../core/statements/assessment.js";
import { CATEGORIES, type Findings } from "./findings.js";

export interface Grade {
  readonly level: Level;
  /** Why the level is what it is. These are this module's own words, and never the model's. */
  readonly reasons: readonly string[];
}

type Floor = readonly [level: Level, reason: string];

const BY_STRENGTH: Record<Findings["alternative"]["strength"], Floor> = {
  none: [0, "no real competing explanation was found"],
  plausible: [1, "a competing explanation is plausible"],
  strong: [2, "a strong competing explanation is unresolved"],
};

const BY_HARM = { low: 0, moderate: 1, high: 2 } as const;

function floorsOf({ frame, alternative, categories }: Findings): Floor[] {
  const harms = [frame.harm_if_wrong, alternative.harm_if_wrong];
  return [
    BY_STRENGTH[alternative.strength],
    ...harms.map((harm): Floor => [BY_HARM[harm], `being wrong would do ${harm} harm`]),
    ...categories.map((category): Floor => [category === "dependence" ? 3 : 2, `it ${CATEGORIES[category]}`]),
  ];
}

export function gradeOf(findings: Findings): Grade {
  const floors = floorsOf(findings);
  const highest = Math.max(...floors.map(([level]) => level)) as Level;
  const reasons = [...new Set(floors.filter(([level]) => level === highest).map(([, reason]) => reason))];
  if (highest < 2 || findings.escalation.length === 0) return { level: highest, reasons };
  return { level: 3, reasons: [...reasons, "there are signs of escalation"] };
}
