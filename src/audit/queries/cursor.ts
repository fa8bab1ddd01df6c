/** Where a listing stopped. It is saved only after the rows have left, so a restart may repeat a row and never skips one. */

import * as v from "valibot";
import { within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { parseJson } from "../../core/json/parse.js";
import { hex32, shaped, whole } from "../../core/json/shape.js";
import { writeJson } from "../../core/json/write.js";
import type { CustodyRecord } from "../../ledger/records/record.js";
import { exists, fileFailure, readText } from "../../system/files.js";
import { replaceFile } from "../../system/save.js";
import type { LogSummary } from "../check/log-audit.js";
import { type Problem, problem } from "../check/problem.js";

const positionShape = v.strictObject({ ledger: v.string(), seq: whole, id: hex32 });

type Position = v.InferInput<typeof positionShape>;

export class Cursor {
  /** The first record of the log, and the id of the one that has the cursor's number. */
  private first: number | undefined;
  private idThere: string | undefined;
  private saved: Position | undefined;

  private constructor(
    private readonly path: string,
    private readonly start: Position | undefined,
    private readonly delivered: () => Promise<void>,
  ) {
    this.saved = start;
  }

  /** A missing file means the start of the log. `delivered` resolves once all that was emitted has left this process. */
  static async open(path: string, delivered: () => Promise<void> = async () => undefined): Promise<Cursor> {
    if (path === "-") throw usage("a cursor must be a file");
    const text = exists(path) ? await readText(path, 2 ** 16) : undefined;
    const read = (): Position => shaped(positionShape, parseJson(text as string), "cursor");
    return new Cursor(
      path,
      text === undefined ? undefined : within(`${path} is not a cursor`, read, "usage"),
      delivered,
    );
  }

  /** Is told each record in order, and says whether it lies past the cursor. */
  isNew({ seq, id }: CustodyRecord): boolean {
    this.first ??= seq;
    if (seq === this.start?.seq) this.idThere = id;
    return seq > (this.start?.seq ?? 0);
  }

  /** Why this log does not go on from the cursor. Nothing may then be listed. */
  misfit({ name, ledger, verified, problem: broken }: LogSummary): Problem | undefined {
    const { start, path, first = 1 } = this;
    if (!start || (broken && verified < start.seq)) return undefined;
    const record = start.seq;
    if (ledger !== start.ledger)
      return problem("unreadable", `${path} is a cursor of ledger ${start.ledger}, and ${name} is of ${ledger}`, {
        hint: "give each ledger its own cursor",
      });
    if (first > record + 1)
      return problem("unreadable", `${path} stopped at record ${record}, and ${name} starts at ${first}`, {
        hint: "give the ledger's archives, so that no record is skipped",
      });
    if (verified < record)
      return problem(
        "tail_cut",
        `${name} ends at record ${verified}, and ${path} shows that there was a record ${record}`,
        { record: verified + 1 },
      );
    if (first > record || this.idThere === start.id) return undefined;
    return problem(
      "history_rewritten",
      `record ${record} of ${name} is not the one that ${path} stopped at: history was rewritten`,
      { record },
    );
  }

  async save(position: Position): Promise<void> {
    if (position.seq === this.saved?.seq) return;
    await this.delivered();
    await replaceFile(this.path, (write) => write(`${writeJson(position)}\n`)).catch((error: unknown) => {
      throw fileFailure("write", this.path, error);
    });
    this.saved = position;
  }
}
