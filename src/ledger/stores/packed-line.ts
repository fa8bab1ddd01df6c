/**
 * A record's line as SQLite keeps it: two bytes of length, the line's start deflated, and the rest as it is. The start
 * is field names and hex, which shrink by more than half. An attachment stays plain text, so a search of the file finds it.
 */
import { deflateRawSync, inflateRawSync } from "node:zlib";

/** Stored ledgers depend on this text, so it never changes. */
const DICTIONARY = Buffer.from(
  '{"statement":{"payload":{"attachment":null,"duration_ms":0,"kernel":null,"kind":"outcome","of":1,"output":"",' +
    '"status":"ok","ticket":"","type":"record/1"},{"statement":{"payload":{"action":"","agent":"did:agent:",' +
    '"attachment":"","audience":null,"charges":[],"delegator":"did:agent:","gate":"mcp","identity":"verified",' +
    '"instruction":"","kernel":null,"kind":"action","ledger":"trustchain/","max_age":300000,"nonce":"","prev":"",' +
    '"revocations":null,"root":"did:agent:","roots":["did:agent:"],"rules":2,"seq":1,"token":"","type":"record/1",' +
    '"verdict":"allowed"},"signer_did":"did:agent:","nonce":"","timestamp":"20","signature":""},"public_key":""',
);

const ATTACHMENT = ',"attachment":{';
const MOST_DEFLATED = 4096;

/** Small tables and buffers, since setting them up costs more than deflating one line. */
const OPTIONS = { dictionary: DICTIONARY, level: 1, windowBits: 12, memLevel: 4, chunkSize: 2048 };

export function packLine(line: string): Buffer {
  const bytes = Buffer.from(line);
  const start = bytes.subarray(0, MOST_DEFLATED);
  const found = start.indexOf(ATTACHMENT);
  const end = found < 0 ? start.length : found;
  const deflated = deflateRawSync(bytes.subarray(0, end), OPTIONS);
  return Buffer.concat([Uint8Array.of(deflated.length >> 8, deflated.length), deflated, bytes.subarray(end)]);
}

/**
 * Text is a line that was never packed. Damaged bytes come back as text that is no record, so that an audit names the
 * record as altered and still reads those before it.
 */
export function unpackLine(stored: string | Uint8Array): string {
  if (typeof stored === "string") return stored;
  const end = 2 + ((stored[0] as number) << 8) + (stored[1] as number);
  try {
    const start = inflateRawSync(stored.subarray(2, end), { ...OPTIONS, maxOutputLength: MOST_DEFLATED });
    return (end === stored.length ? start : Buffer.concat([start, stored.subarray(end)])).toString();
  } catch {
    return "(damaged)";
  }
}
