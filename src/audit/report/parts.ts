/** The pieces that every section of the page is written with. */

import { formatTime } from "../../core/base/time.js";
import type { Did } from "../../core/crypto/identity.js";
import type { FindingType } from "../check/findings.js";
import type { VerdictClass } from "../check/tally.js";
import { figure, nameIn } from "../queries/incident/incident.js";
import type { RecordRef } from "../queries/trace.js";
import type { Report } from "./gather.js";
import { type Content, type Html, html } from "./html.js";
import { anchorOf } from "./listed.js";
import type { Brief } from "./notes.js";

export type Tone = "good" | "warn" | "bad" | "plain";

export const VERDICTS: Readonly<Record<VerdictClass, { readonly words: string; readonly tone: Tone }>> = {
  allowed: { words: "allowed", tone: "good" },
  refused: { words: "blocked", tone: "bad" },
  "needs-human": { words: "sent to a human", tone: "warn" },
  "cannot-decide": { words: "blocked, undecided", tone: "warn" },
  unauthenticated: { words: "no proof", tone: "warn" },
  observed: { words: "observed, not authorised", tone: "warn" },
};

export const when = (time: number | string): string =>
  (typeof time === "string" ? time : formatTime(time)).slice(0, 19).replace("T", " ");

export const tag = (tone: Tone, words: string): Html => html`<span class="tag ${tone}">${words}</span>`;

/** A denial is a record of the kind `approval` too, and must not read as one. */
export const kindWords = (kind: Brief["kind"]): string => (kind === "approval" ? "answer" : kind);

export const resultTag = ({ verdict, kind }: Brief): Html =>
  verdict ? tag(VERDICTS[verdict].tone, VERDICTS[verdict].words) : tag("plain", kindWords(kind));

const shortDid = (did: Did): string => `${did.slice(0, 18)}…`;

/** Shows a key's name and the start of its DID. Hovering shows the whole DID. */
export function who(report: Report, did: Did): Html {
  const name = report.nameOf(did);
  return html`${name && html`<b>${name}</b> `}<code class="${name ? "dim" : ""}" title="${did}">${shortDid(did)}</code>`;
}

export function whoInFull(report: Report, did: Did): Html {
  const name = report.nameOf(did);
  return html`${name && html`<b>${name}</b> `}<code class="${name ? "dim" : ""}">${did}</code>`;
}

/** Shows a message with each known DID replaced by its name, and with long ids shortened. */
export function message(report: Report, text: string): Html {
  const pieces = text.split(/(did:agent:[0-9a-f]{32}|\b[0-9a-f]{64}\b)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    return html`<span title="${piece}">${piece.startsWith("did:") ? nameIn(report, piece) : `${piece.slice(0, 12)}…`}</span>`;
  });
  return html`<bdi>${pieces}</bdi>`;
}

/** Labels a record. If the audit has several logs, the label gives the log's number and then the record's. */
export const numberOf = ({ result }: Report, { log, seq }: RecordRef): string =>
  result.logs.length > 1 ? `${log + 1}:${seq}` : String(seq);

/** A record's number, as a link if the page lists that record. */
export const recordLink = (report: Report, place: RecordRef, before = ""): Content =>
  report.records.has(anchorOf(place))
    ? html`<a href="#${anchorOf(place)}">${before}${numberOf(report, place)}</a>`
    : before + numberOf(report, place);

/** Leads to the table of records, which the page's script then filters by this finding. */
export const findingLink = (type: FindingType, words: Content): Html =>
  html`<a href="#records" data-finding="${type}">${words}</a>`;

/** Says that a list was cut short. It writes nothing if the list is complete. */
export function leftOut(shown: number, total: number, nouns: string, rest: Content): Content {
  if (shown >= total) return undefined;
  return html`<p class="note plain">${figure(shown)} of ${figure(total)} ${nouns} are shown, and
    ${figure(total - shown)} left out. ${rest}</p>`;
}

export interface Column<T> {
  readonly head: string;
  readonly width?: "slim" | "mid" | "wide";
  cell(item: T): Content;
}

/** Each cell carries its column's heading, so that a window too narrow for columns can still label it. */
export function table<T>(columns: readonly Column<T>[], items: readonly T[], attributes?: (item: T) => Html): Html {
  const heads = columns.map(({ head, width }) => html`<th scope="col" class="${width}">${head}</th>`);
  const rows = items.map((item) => {
    const cells = columns.map(({ head, cell }) => html`<td data-label="${head}">${cell(item)}</td>\n`);
    return html`<tr ${attributes?.(item)}>${cells}</tr>`;
  });
  return html`<table><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`;
}

/** The columns that every list of records starts with. */
export function placeColumns(report: Report, linked = true): Column<Brief>[] {
  return [
    { head: "Record", width: "slim", cell: (row) => (linked ? recordLink(report, row) : numberOf(report, row)) },
    { head: "Time, UTC", width: "mid", cell: ({ time }) => when(time) },
  ];
}

export interface Section {
  readonly id: string;
  readonly title: string;
  readonly body: Content;
}
