/** Text made safe to show. Whoever wrote a token or a log chose its text, so every line passes through here. */
import { Chalk, type ChalkInstance } from "chalk";
import { escapeControls } from "../../core/index.js";

export type Style = "bold" | "dim" | "red" | "green" | "yellow";
export type Piece = string | { readonly text: string; readonly style: Style };
export type Line = string | readonly Piece[];

export const styled = (style: Style, text: string): Piece => ({ text, style });

export const textOf = (line: Line): string =>
  typeof line === "string" ? line : line.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");

export { escapeControls };

/**
 * A message may repeat what was typed, and a secret may have been typed in the wrong place. The base64 prefixes are
 * those of PKCS#8, of a whole PEM file and of OpenSSH's format.
 */
export function withoutSecrets(text: string): string {
  return text
    .replace(/-----BEGIN [A-Z ]*(?:PRIVATE KEY|AGE ENCRYPTED FILE)[\s\S]*/, "[a secret key]")
    .replace(/(?:MC4CAQAwBQYDK2VwBCIEI|LS0tLS1CRUdJTi|b3BlbnNzaC1rZXktdjE)[\w+/=\s]*/g, "[a secret key]")
    .replace(/("d\\?"\s*:\s*\\?")[\w-]{20,}/g, "$1[secret]")
    .replace(/(:\/\/?[^\s:/@]*:)\S*@/g, "$1[secret]@")
    .replace(/(password=)[^\s&]+/gi, "$1[secret]");
}

export function painterFor(stream: NodeJS.WriteStream): (line: Line) => string {
  const chalk: ChalkInstance = new Chalk({ level: stream.isTTY && stream.hasColors() ? 1 : 0 });
  const paint = (piece: Piece): string =>
    typeof piece === "string" ? escapeControls(piece) : chalk[piece.style](escapeControls(piece.text));
  return (line) => `${(typeof line === "string" ? [line] : line).map(paint).join("")}\n`;
}

/** Rows with their columns lined up. */
export function columns(rows: readonly (readonly string[])[], indent = ""): string[] {
  const cells = rows.map((row) => row.map(escapeControls));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return cells.map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ")).trimEnd());
}

/** Whether there is a person to ask. */
export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}
