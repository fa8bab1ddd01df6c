/** Fitting text to a terminal, so that nothing can push what matters off the screen. */
import { escapeControls } from "../../core/index.js";
import type { Output } from "./output.js";
import { askFor } from "./prompts.js";

export interface Screen {
  readonly width: number;
  readonly height: number;
}

/** The last column is left free, since some terminals wrap on reaching it. */
export function screenNow(): Screen {
  return { width: (process.stderr.columns || 80) - 1, height: process.stderr.rows || 24 };
}

/** Breaks a text into rows. Terminals disagree on widths, so each character outside ASCII is given two columns. */
export function* rowsOf(text: string, width: number): Generator<string> {
  let row = "";
  let used = 0;
  for (const character of text) {
    const columns = character < "\x7f" ? 1 : 2;
    if (used + columns > width && row) {
      yield row;
      row = "";
      used = 0;
    }
    row += character;
    used += columns;
  }
  yield row;
}

/**
 * The start of a text, escaped, in at most `height` rows. If there was more, it ends with an ellipsis. A long run of
 * blanks is cut too, and its length is shown in its place.
 */
export function fitRows(given: string, width: number, height = 1): { rows: string[]; cut: boolean } {
  const escaped = escapeControls(given);
  const text = escaped.replace(/[\p{Zs}\u2800]{8,}/gu, (run) => `[…${run.length} spaces…]`);
  const rows: string[] = [];
  for (const row of rowsOf(text, width)) {
    if (rows.length < height) {
      rows.push(row);
      continue;
    }
    const [last] = rowsOf(rows.pop() ?? "", width - 2);
    return { rows: [...rows, `${last}…`], cut: true };
  }
  return { rows, cut: text !== escaped };
}

/** Whole lines as rows. A row that carries on a line is marked as that. */
export function wrapped(lines: readonly string[], width: number): string[] {
  return lines.flatMap((line) =>
    [...rowsOf(escapeControls(line), width - 6)].map((row, at) => (at ? `    | ${row}` : row)),
  );
}

/** Shows lines a screen at a time, and waits after each. */
export async function page(lines: readonly string[], out: Output): Promise<void> {
  const { width, height } = screenNow();
  const rows = wrapped(lines, width);
  const size = Math.max(1, height - 2);
  for (let at = 0; at < rows.length; at += size) {
    out.say(...rows.slice(at, at + size));
    const left = rows.length - at - size;
    const question = left > 0 ? `${left} more line(s). Enter goes on, q goes back` : "That is all. Enter goes back";
    if (await askFor(question, { parse: (word) => word })) return;
  }
}
