/**
 * A pruned ledger's archives, when they are named as logs. A file's name says which records it holds. Nobody signed the
 * name, so it can turn "tampered with" into "cannot decide", and never into a pass.
 */
import { basename } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import type { OpenedLine } from "../../ledger/records/open.js";
import { type Placed, placed, UnknownRecord } from "../../ledger/records/unknown.js";
import { type Problem, problem, unopened } from "./problem.js";
import type { Source, Span } from "./source.js";

const NAME = /^([0-9a-f]{8})-(\d{10})-(\d{10})-[0-9a-f]{16}\.jsonl(?:\.gz)?$/;

export function spanOf(path: string): Span | undefined {
  const [, ledger, first, last] = NAME.exec(basename(path)) ?? [];
  return ledger === undefined ? undefined : { ledger, first: Number(first), last: Number(last) };
}

type Archive = Source & { readonly span: Span };

const isArchive = (source: Source): source is Archive => source.span !== undefined;

async function* inTurn(parts: readonly (Source["batches"] | undefined)[]): Source["batches"] {
  for (const part of parts) yield* part ?? [];
}

function joined(files: readonly Archive[]): Source {
  const first = files[0] as Archive;
  const last = files.at(-1) as Archive;
  if (first === last) return first;
  return {
    name: `${first.name} and ${files.length - 1} later archive(s)`,
    span: { ...first.span, last: last.span.last },
    batches: inTurn(files.map(({ batches }) => batches)),
    again: files.every(({ again }) => again) ? () => inTurn(files.map(({ again }) => again?.())) : undefined,
    fileOf: (seq) => files.find(({ span }) => seq <= span.last)?.name,
  };
}

/** Archives that follow one another become one log, in whatever order they were named. */
export function joinArchives(sources: readonly Source[]): Source[] {
  const rows: Archive[][] = [];
  const archives = sources.filter(isArchive).sort((a, b) => a.span.first - b.span.first || b.span.last - a.span.last);
  for (const archive of archives) {
    const { ledger, first } = archive.span;
    const row = rows.find((files) => files[0]?.span.ledger === ledger && files.at(-1)?.span.last === first - 1);
    if (row) row.push(archive);
    else rows.push([archive]);
  }
  return sources.flatMap((source) =>
    isArchive(source) ? rows.filter(([first]) => first === source).map(joined) : source,
  );
}

/** The problem with archives that end at record `read`, if their name promises more. */
export function cutShortOf({ last }: Span, read: number): Problem | undefined {
  if (read >= last) return undefined;
  const record = read + 1;
  return problem("tail_cut", `record ${record} is missing: the archive should end at record ${last}`, { record });
}

/** An archive that came without those before it. Its records cannot be judged, but an edit or a gap in it still shows. */
export class LaterArchive {
  private latest: Placed | undefined;

  constructor(private readonly span: Span) {}

  take(opened: OpenedLine | Refusal): Problem | undefined {
    const { latest } = this;
    const record = latest ? latest.seq + 1 : this.span.first;
    if (opened instanceof UnknownRecord && !placed(opened.record)) return unopened(record, opened);
    if (opened instanceof Refusal && !(opened instanceof UnknownRecord)) return unopened(record, opened);
    const next = (opened instanceof UnknownRecord ? placed(opened.record) : opened.record) as Placed;
    if (next.seq > record)
      return problem("record_missing", `record ${record} was removed or moved: record ${next.seq} is in its place`, {
        record,
      });
    if (next.seq < record || (latest && next.payload.prev !== latest.id))
      return problem("record_misplaced", `record ${record} was inserted or replaced`, { record });
    this.latest = next;
    return undefined;
  }

  end(): Problem {
    const { first, last } = this.span;
    const message = `it is an archive of records ${first} to ${last}. They are signed and in order, but can be judged only after the records before them`;
    const hint = "name the earlier archives too, or audit the ledger with its archives";
    return cutShortOf(this.span, this.latest?.seq ?? first - 1) ?? problem("archived", message, { hint });
  }
}
