/**
 * The last screen before a person approves a call. The agent chose the call's text, so all of it is fitted: the action
 * and the start of each argument stay above the question, and whatever is left out is announced.
 */
import { escapeUnits, formatTime, isObject, type Json, writeJson } from "../../core/index.js";
import type { Reviewable } from "../../oversight/index.js";
import { fitRows, type Screen } from "../io/screen.js";
import { type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";
import { callTitle, stopText } from "./request.js";

/** The question, and a complaint about its answer. */
const QUESTION_ROWS = 2;
/** The rows above the action that long arguments leave on the screen: the title, the caller and the like. */
const HEADING_ROWS = 5;
const NARROWEST_CELL = 19;
const LABEL = 13;

interface Fitted {
  readonly rows: string[];
  readonly cut: boolean;
}

function argumentsOf(args: Json): { name: string; value: string }[] {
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
function argumentRows(args: Json, width: number, height: number): Fitted & { unseen: number } {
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

export function callScreen(call: Reviewable, who: Names, { width, height }: Screen): Line[] {
  const { invoker, action, args, audience, inputs, signedAt } = call.proof.invocation;
  const field = (label: string, value: string, rows = 1): Fitted =>
    labelled(`  ${label}`.padEnd(LABEL), value, width, rows);
  const heading = [
    field("signed", formatTime(signedAt)),
    ...(inputs.length > 0 ? [field("relied on", inputs.join(" "))] : []),
    ...(audience === undefined ? [] : [field("audience", audience)]),
    field("by", who.full(invoker)),
  ];
  const named = field("action", action, 2);
  const why = fitRows(stopText(call, who), width, 3);
  const given = argumentRows(args, width, height - QUESTION_ROWS - named.rows.length - why.rows.length - 1);
  const parts = [...heading, named, given];
  const lost = given.unseen > 0 ? `${given.unseen} more argument(s) are NOT SHOWN` : "Text was cut at each …";
  const notice = given.unseen > 0 || [...parts, why].some(({ cut }) => cut) ? `${lost}. Answer v to see it all.` : "";
  return [
    callTitle(call),
    ...parts.flatMap(({ rows }) => rows),
    [styled("red", notice)],
    ...why.rows.map((row) => [styled("yellow", row)]),
  ];
}

/** The same call with nothing left out, and a line for each argument. */
export function wholeCall(call: Reviewable, who: Names): string[] {
  const { action, args, audience, inputs } = call.proof.invocation;
  return [
    `action: ${action}`,
    "arguments:",
    ...argumentsOf(args).map(({ name, value }) => `  ${name}: ${value}`),
    ...(audience === undefined ? [] : [`audience: ${audience}`]),
    ...inputs.map((hash) => `relied on: ${hash}`),
    stopText(call, who),
  ];
}
