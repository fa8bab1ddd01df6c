/** A call's arguments, fitted to a screen. The agent chose their text, so whatever is left out is counted. */
import { escapeUnits, isObject, type Json, writeJson } from "../../core/index.js";
import { fitRows } from "../io/screen.js";

/** The rows above the action that long arguments leave on the screen: the title, the caller and the like. */
const HEADING_ROWS = 5;
const NARROWEST_CELL = 19;
const LABEL = 14;

export interface Fitted {
  readonly rows: string[];
  readonly cut: boolean;
}

export function argumentsOf(args: Json): { name: string; value: string }[] {
  if (!isObject(args)) return [{ name: "(all)", value: writeJson(args) }];
  return Object.entries(args).map(([name, value = null]) => ({
    name: /^[\w.-]+$/.test(name) ? name : JSON.stringify(name),
    value: writeJson(value),
  }));
}

/** A value beside its label. The rows that carry it on are marked, so that none can pass for a line of its own. */
function labelled(label: string, value: string, width: number, height: number): Fitted {
  const { rows, cut } = fitRows(value, width - label.length, height);
  return { rows: rows.map((row, at) => (at ? "| ".padStart(label.length) : label) + row), cut };
}

function argument({ name, value }: { name: string; value: string }, width: number, height: number): Fitted {
  // A name is kept to ASCII, so that its length is its width and it cannot pass for another name.
  const label = fitRows(name.replace(/[^ -~]+/g, escapeUnits), Math.floor(width * 0.45));
  const { rows, cut } = labelled(`${label.rows[0]}: `, value, width, height);
  return { rows, cut: cut || label.cut };
}

/** Each argument gets a row, and long ones share the rows to spare. When rows are too few, several share one. */
export function argumentRows(args: Json, width: number, height: number): Fitted & { unseen: number } {
  const whole = labelled("  arguments".padEnd(LABEL), writeJson(args), width, 1);
  if (!whole.cut) return { ...whole, unseen: 0 };
  const all = argumentsOf(args);
  const room = Math.max(1, height - 1);
  const inner = width - 4;
  const across = Math.max(1, Math.min(Math.ceil(all.length / room), Math.floor((inner + 3) / NARROWEST_CELL)));
  const shown = all.slice(0, room * across);
  const cell = Math.floor((inner + 3) / across) - 3;
  const long = shown.filter((one) => argument(one, cell, 1).cut).length;
  const extra = Math.floor(Math.max(0, room - HEADING_ROWS - shown.length) / Math.max(1, long));
  const fitted = shown.map((one) => argument(one, cell, 1 + extra));
  const cells = fitted.flatMap(({ rows }) => rows);
  const rows = Array.from(
    { length: Math.ceil(cells.length / across) },
    (_, at) => `    ${cells.slice(at * across, (at + 1) * across).join(" | ")}`,
  );
  return { rows: ["  arguments", ...rows], cut: fitted.some(({ cut }) => cut), unseen: all.length - shown.length };
}

export function field(label: string, value: string, width: number, height = 1): Fitted {
  return labelled(`  ${label}`.padEnd(LABEL), value, width, height);
}
