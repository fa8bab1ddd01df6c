/** One question on the screen that a run has covered, and the keys that answer it. */

import { Refusal } from "../../core/index.js";
import type { Dialogue } from "../../guards/sandbox/index.js";
import type { Always } from "../../setup/index.js";
import type { Names } from "../views/names.js";
import { alwaysLines, type Question, questionLines, wholeQuestion } from "../views/question.js";
import { cancelled } from "./prompts.js";
import { fitRows, type Screen, wrapped } from "./screen.js";
import { escapeControls, type Line, textOf } from "./terminal.js";

export type Decision = "approve" | "deny" | Always;

interface Subject {
  readonly calls: Question;
  readonly project: string;
  readonly who: Names;
  /** Aborts once the calls no longer wait. */
  readonly over: AbortSignal;
  /** Aborts once the run is ending. */
  readonly ending: AbortSignal;
}

/** Escape and Ctrl-C. */
const LEAVING = ["\x1b", "\x03"];

const bold = (text: string): string => `\x1b[1m${escapeControls(text)}\x1b[0m`;

/** The program may have changed the terminal's colours, and could hide a coloured line with that. */
const paint = (line: Line): string => (typeof line === "string" ? escapeControls(line) : bold(textOf(line)));

export class QuestionScreen {
  private complaint: string[] = [];

  constructor(
    private readonly dialogue: Dialogue,
    private readonly subject: Subject,
  ) {}

  /** Says why the last answer was not taken, when the question is next shown. */
  complain({ message, hint }: Refusal, about = "Not answered"): void {
    this.complaint = [`${about}: ${this.subject.who.within(message)}`, ...(hint ? [hint] : [])];
  }

  /** Once is not "y", which agents' own prompts take. Without `always`, that answer is not on offer. */
  async choose(stop: Refusal, keyName: string, always?: () => Promise<Always | Refusal>): Promise<Decision | "skip"> {
    const answers = `[o] once   ${always ? "[a] always   " : ""}[n] no   [v] view all   [Esc] later`;
    for (;;) {
      this.showQuestion(stop, [`Allow it, as ${keyName}?`, answers]);
      const key = await this.keyAmong(["o", "n", "v", ...(always ? ["a"] : [])]);
      this.complaint = [];
      if (key === undefined) return "skip";
      if (key === "o") return "approve";
      if (key === "n") return "deny";
      const plan =
        key === "a" ? await always?.() : await this.page(wholeQuestion(this.subject.calls, this.subject.who));
      if (plan instanceof Refusal) this.complain(plan, '"Always" is not on offer');
      else if (plan && (await this.accepts(plan))) return plan;
    }
  }

  /** For a user who will not answer here. A command is left to the terminal to wrap, so that it can be copied. */
  async tell(stop: Refusal, how: readonly string[]): Promise<void> {
    while (!this.subject.over.aborted) {
      this.showQuestion(stop, [...how, "[v] view all   [Esc] back to the program"]);
      if (!(await this.keyAmong(["v"]))) return;
      await this.page(wholeQuestion(this.subject.calls, this.subject.who));
    }
  }

  /** It stays up even if the call stops waiting, or the rest of the passphrase would be typed into the program. */
  readonly passphrase = async (place: string): Promise<string> => {
    this.showLines([`Passphrase for ${place}:`, "", "The program cannot see it. Esc goes back."]);
    const typed = await this.dialogue.secret(this.subject.ending);
    if (typed === undefined) throw cancelled();
    return typed;
  };

  signing(keyName: string): void {
    this.showLines([`Signing with ${keyName}. If it asks you to confirm, do so now.`]);
  }

  private showLines(lines: readonly string[]): void {
    this.dialogue.show(({ width }) => wrapped(lines, width));
  }

  private showQuestion(stop: Refusal, footer: readonly string[]): void {
    const { calls, project, who } = this.subject;
    const [first, ...rest] = calls;
    this.dialogue.show(({ width, height }) => {
      const complaint = this.complaint.flatMap((line) => fitRows(line, width, 2).rows);
      const footerRows = footer.reduce((rows, line) => rows + Math.ceil(line.length / width), 0);
      const room = { width, height: height - complaint.length - footerRows + 1 };
      const lines = questionLines([{ ...first, stop }, ...rest], project, who, room);
      return [...lines.map(paint), "", ...complaint.map(bold), ...footer.map(paint)];
    });
  }

  /** Undefined if the user leaves, or the calls no longer wait. */
  private async keyAmong(keys: readonly string[]): Promise<string | undefined> {
    for (;;) {
      const key = (await this.dialogue.key(this.subject.over))?.toLowerCase();
      if (key === undefined || LEAVING.includes(key)) return undefined;
      if (keys.includes(key)) return key;
    }
  }

  /** An entry that does not fit is paged through first. */
  private async accepts(plan: Always): Promise<boolean> {
    const lines = [...alwaysLines(plan), "Add it, and sign the grant?   [y] yes   [n] back"];
    let fits = true;
    const draw = ({ width, height }: Screen): string[] => {
      const rows = wrapped(lines, width);
      fits = rows.length <= height;
      return rows.slice(-height);
    };
    this.dialogue.show(draw);
    if (!fits) {
      await this.page(alwaysLines(plan));
      this.dialogue.show(draw);
    }
    return (await this.keyAmong(["y", "n"])) === "y";
  }

  private async page(lines: readonly string[]): Promise<undefined> {
    let start = 0;
    let end = 0;
    let left = 0;
    do {
      start = end;
      this.dialogue.show(({ width, height }) => {
        const rows = wrapped(lines, width);
        end = start + Math.max(1, height - 1);
        left = rows.length - end;
        const footer = left > 0 ? `${left} more line(s). Space goes on, q goes back` : "That is all. q goes back";
        return [...rows.slice(start, end), bold(footer)];
      });
      const key = await this.dialogue.anyKey(this.subject.over);
      if (key === undefined || key === "q" || LEAVING.includes(key)) break;
    } while (left > 0);
    return undefined;
  }
}
