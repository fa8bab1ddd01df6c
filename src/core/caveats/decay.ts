/** Scope decay: the further a call is from the human, the fewer classes of action it may take without one. */
import * as v from "valibot";
import { quote } from "../base/refusal.js";
import { mapOf } from "../json/shape.js";
import { field } from "../json/value.js";
import { isReachable, panelFault } from "./approval.js";
import {
  ACTION_CLASSES,
  type ActionClass,
  against,
  type CaveatDefinition,
  type Fault,
  hasExtra,
  type Situation,
} from "./definition.js";

export type ActionClasses = { readonly [action: string]: ActionClass };
/** Entry `i` lists the classes allowed at hop `i + 1`. Hop 0 allows all, and hops past the table allow none. */
export type DecayTable = ActionClass[][];
export type Decay = { classes: ActionClasses; hops: DecayTable };

export const DEFAULT_DECAY: DecayTable = [["read", "reversible", "write"], ["read", "reversible"], ["read"]];

export const classesShape: v.GenericSchema<ActionClasses> = mapOf(
  v.picklist(ACTION_CLASSES),
  "read, reversible or write",
);
/** A table that grew would let a holder gain a right by passing its token to another key of its own. */
export const tableShape: v.GenericSchema<DecayTable> = v.pipe(
  v.array(v.array(v.picklist(ACTION_CLASSES))),
  v.check(
    (table) => !table.some((classes, index) => hasExtra(classes, table[index - 1] ?? ACTION_CLASSES)),
    "must not allow a class at one hop that it denies at the hop before",
  ),
);

export function classIn(classes: ActionClasses, action: string): ActionClass | undefined {
  return field(classes, action) as ActionClass | undefined;
}

export function strictest(classes: ReadonlySet<ActionClass>): ActionClass {
  return ACTION_CLASSES.findLast((name) => classes.has(name)) ?? "write";
}

/** A table must allow every class that the action is given. Otherwise a child could pick the class that suits it. */
export function checkDecay(
  table: DecayTable,
  { action, classes, hops }: Pick<Situation, "action" | "classes" | "hops">,
): Fault | undefined {
  if (hops === 0 || !hasExtra([...classes], table[hops - 1] ?? [])) return undefined;
  return {
    code: "scope_decayed",
    message: `${quote(action)} is a ${strictest(classes)} action at hop ${hops}, where scope decay needs a human`,
    hint: "the root can allow this one call by approving it",
  };
}

export function describeTable(table: DecayTable): string {
  const hops = table.map((classes, index) => `hop ${index + 1} ${classes.join("+") || "nothing"}`);
  return [...hops, `from hop ${table.length + 1} a human`].join(", ");
}

export const scopeDecay: CaveatDefinition<Decay> = {
  shape: v.strictObject({ classes: classesShape, hops: tableShape }),
  needs: "action",
  check({ hops }, situation) {
    const { action, consent, decayPanel } = situation;
    const fault = consent.byRoot ? undefined : checkDecay(hops, situation);
    const panel = fault && decayPanel();
    // The root can still answer, if too few of the panel may.
    if (!panel || !isReachable(panel)) return fault;
    const unmet = panelFault(panel, action, consent, []);
    return unmet?.code === "denied" ? unmet : unmet && fault;
  },
  widens: against(
    "scope_decay",
    (own, above) =>
      own.hops.some((classes, index) => hasExtra(classes, above.hops[index] ?? [])) ||
      Object.entries(own.classes).some(
        ([action, name]) =>
          ACTION_CLASSES.indexOf(name) < ACTION_CLASSES.indexOf(classIn(above.classes, action) ?? "write"),
      ),
  ),
  describe: ({ classes, hops }) =>
    [`scope decay: ${describeTable(hops)}`, ...Object.entries(classes).map((pair) => pair.join(" is "))].join("; "),
};
