/** Records as a table, JSON Lines, CSV or OCSF events, a row at a time. */

import type { RecordRow } from "../../audit/index.js";
import { clip, isObject, type Json, writeJson } from "../../core/index.js";
import { jsonLine } from "../io/output.js";
import { escapeControls, type Line, painterFor, type Style, styled } from "../io/terminal.js";
import { fateText } from "./fate.js";
import type { Names } from "./names.js";

export const ROW_FORMATS = ["table", "jsonl", "csv", "ocsf"] as const;

export interface RowFormat {
  readonly head: string;
  row(row: RecordRow, event?: object): string;
}

const COLOURS: Readonly<Record<string, Style>> = { allowed: "green", refused: "red" };

/** Fixed widths, since rows are printed as they come. */
function padded(who: Names, cells: readonly string[]): string[] {
  const widths = [7, 20, 15, Math.min(40, Math.max(18, who.longest()))];
  return cells.map((cell, at) => `${cell.padEnd(widths[at] ?? 0)}  `);
}

export const tableHead = (who: Names): Line => [
  styled("dim", `${padded(who, ["RECORD", "TIME", "WHAT", "AGENT"]).join("")}DETAIL`),
];

/** The start of a run has no action, and its command says more than its boundary does. */
function argsText(action: string | null, args: Json): string {
  const command = action === null && isObject(args) ? args.command : undefined;
  return typeof command === "string" ? command : writeJson(args);
}

/** With `several` logs, a record's number follows that of its log. */
export const recordPlace = ({ log, seq }: Pick<RecordRow, "log" | "seq">, several: boolean): string =>
  several ? `${log + 1}:${seq}` : String(seq);

export function rowLine(row: Omit<RecordRow, "args"> & { args?: Json }, who: Names, several = false): Line {
  const { time, kind, verdict, agent, claimed_agent: claimed, action, args = null, detail, rule, fate } = row;
  const name = agent
    ? (who.of(agent) ?? who.briefly(row.helper ?? agent))
    : claimed
      ? `claims ${who.briefly(claimed)}`
      : "-";
  const [place = "", when = "", what = "", by = ""] = padded(who, [
    recordPlace(row, several),
    time.replace(/\.\d+/, ""),
    verdict ?? kind,
    name,
  ]);
  const call = [action === null ? "" : clip(action, 60), args === null ? "" : clip(argsText(action, args), 80)]
    .filter(Boolean)
    .join(" ");
  const notes = [fate ? fateText(fate, who.briefly) : detail, rule && `rule: ${rule}`];
  const said = notes.flatMap((note) => (note ? clip(who.briefly(note), 160) : [])).join("; ");
  const style = verdict ? (COLOURS[verdict] ?? "yellow") : "dim";
  return [
    place,
    when,
    styled(style, what),
    by,
    call,
    call && said ? " " : "",
    styled("dim", call && said ? `(${said})` : said),
  ];
}

const FIELDS = [
  "log",
  "seq",
  "time",
  "kind",
  "verdict",
  "code",
  "agent",
  "claimed_agent",
  "delegator",
  "action",
  "args",
  "token",
  "detail",
  "id",
  "recorder",
] as const;

/** A spreadsheet runs a cell that starts like a formula, even inside quotes; an apostrophe makes it text. */
function csvCell(value: Json): string {
  const text = escapeControls(value === null ? "" : typeof value === "string" ? value : writeJson(value));
  const inert = /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
  return /^[\w:.-]*$/.test(inert) ? inert : `"${inert.replaceAll('"', '""')}"`;
}

export function rowFormat(format: (typeof ROW_FORMATS)[number], who: Names, several: boolean): RowFormat {
  if (format === "jsonl") return { head: "", row: (row) => jsonLine(row) };
  if (format === "ocsf") return { head: "", row: (_row, event) => jsonLine(event as object) };
  if (format === "csv")
    return { head: `${FIELDS.join()}\r\n`, row: (row) => `${FIELDS.map((name) => csvCell(row[name])).join()}\r\n` };
  const paint = painterFor(process.stdout);
  return { head: paint(tableHead(who)), row: (row) => paint(rowLine(row, who, several)) };
}
