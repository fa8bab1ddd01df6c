/**
 * A record's line as SQLite keeps it. A line is mostly hex and field names, and JSON has no raw control characters. So
 * each 32 hex digits, and each common phrase, becomes one such character, and the digits are kept as bytes in front.
 * A call's arguments are left as they are, so that a search of the file finds them.
 */
import type { PackedRecord } from "../ledger.js";

const HEX = "\x01";

/** Each stands for the character whose code is its place here, plus 2. Stored ledgers depend on this list. */
const PHRASES = [
  '{"statement":{"payload":{"action":"',
  '{"statement":{"payload":{"attachment":null,"duration_ms":',
  '","agent":"did:agent:',
  '","attachment":"',
  '","audience":null,"charges":[],"delegator":"did:agent:',
  '","gate":"',
  '","identity":"verified","instruction":"',
  '"kernel":null,"kind":"',
  '","ledger":"trustchain/',
  '","max_age":300000,"nonce":"',
  '","prev":"',
  '","revocations":null,"root":"did:agent:',
  '","roots":["did:agent:',
  ',"token":"',
  '","type":"record/1"',
  ',"verdict":"allowed"',
  '},"signer_did":"did:agent:',
  '","nonce":"',
  '","timestamp":"20',
  '","signature":"',
  '"},"public_key":"',
  String.raw`","attachment":{"invocation":"{\"payload\":{\"action\":\"`,
  String.raw`,\"delegation_hash\":\"`,
  String.raw`,\"invoker_did\":\"did:agent:`,
  String.raw`\"},\"signer_did\":\"did:agent:`,
  String.raw`\",\"nonce\":\"`,
  String.raw`\",\"timestamp\":\"20`,
  String.raw`\",\"signature\":\"`,
  String.raw`\"}","invoker_key":"`,
  String.raw`\",\"`,
];

const CODES = new Map(PHRASES.map((phrase, at) => [phrase, String.fromCharCode(at + 2)]));
const PACKABLE = new RegExp(
  [...PHRASES.map((phrase) => phrase.replace(/[\\[\]{}]/g, "\\$&")), "[0-9a-f]{32}"].join("|"),
  "g",
);
const CODE = /[^ -\uffff]/g;

/** Of a long line, only this much of each end is packed. */
const END = 8192;

/** Where the arguments and messages start and end, or as near to that as is quick to find. */
function plainPart(line: string): [from: number, to: number] {
  const start = line.slice(0, END);
  const attachment = start.indexOf(',"attachment":{');
  const last = line.lastIndexOf(String.raw`,\"delegation_hash\":`);
  if (attachment < 0) return [start.length, line.length];
  const from = Math.max(attachment, start.indexOf(String.raw`\"args\":`, attachment));
  return [from, last >= Math.max(from, line.length - END) ? last : line.length];
}

/** Text that has a control character of its own is stored as it is. */
export function packLine(line: string): Buffer | string {
  if (line === "" || line.search(CODE) >= 0) return line;
  let digits = "";
  const codeOf = (found: string): string => {
    const code = CODES.get(found);
    if (!code) digits += found;
    return code ?? HEX;
  };
  const [from, to] = plainPart(line);
  const text =
    line.slice(0, from).replace(PACKABLE, codeOf) + line.slice(from, to) + line.slice(to).replace(PACKABLE, codeOf);
  const count = (digits.length / 2).toString(16).padStart(4, "0");
  return Buffer.concat([Buffer.from(count + digits, "hex"), Buffer.from(text)]);
}

/** Damaged bytes come back as other text, and an audit then names the record as altered. */
export function unpackLine(stored: string | Uint8Array): string {
  if (typeof stored === "string") return stored;
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const end = 2 + ((bytes[0] ?? 0) << 8) + (bytes[1] ?? 0);
  const digits = bytes.toString("hex", 2, end);
  let used = 0;
  const textOf = (code: string): string =>
    code === HEX ? digits.slice(32 * used, 32 * ++used) : (PHRASES[code.charCodeAt(0) - 2] ?? code);
  return bytes.toString("utf8", end).replace(CODE, textOf);
}

export class LazyRecord implements PackedRecord {
  private unpacked: string | undefined;

  constructor(
    readonly seq: number,
    readonly packed: string | Uint8Array,
  ) {}

  get line(): string {
    this.unpacked ??= unpackLine(this.packed);
    return this.unpacked;
  }
}
