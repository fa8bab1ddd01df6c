/** PKCS#8 version 2 (RFC 5958) adds the public half to a secret key. The OpenSSL in Node 20 reads only version 1. */

interface Element {
  readonly tag: number;
  readonly content: Buffer;
  readonly whole: Buffer;
}

const SEQUENCE = 0x30;
const ATTRIBUTES = 0xa0;
const PUBLIC_KEY = 0x81;
/** Before version 0.17, ring wrapped the public half in one more element than the RFC does. */
const WRAPPED_PUBLIC_KEY = 0xa1;
const VERSION_1 = Buffer.from("020100", "hex");
const VERSION_2 = Buffer.from("020101", "hex");
/** RFC 8410 gives an Ed25519 key with no attributes as these bytes, and then its seed. */
const BEFORE_SEED = Buffer.from("302e020100300506032b657004220420", "hex");

/** Splits DER into its outermost elements. It throws if one is cut short. */
function elementsOf(der: Buffer): Element[] {
  const elements: Element[] = [];
  for (let at = 0; at < der.length; ) {
    const first = der.readUInt8(at + 1);
    const extra = first < 0x80 ? 0 : first - 0x80;
    const start = at + 2 + extra;
    const end = start + (first < 0x80 ? first : der.readUIntBE(at + 2, extra));
    if (end > der.length) throw new RangeError("an element is cut short");
    elements.push({ tag: der.readUInt8(at), content: der.subarray(start, end), whole: der.subarray(at, end) });
    at = end;
  }
  return elements;
}

function sequenceOf(parts: readonly Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const header = Buffer.from([SEQUENCE, 0x82, 0, 0]);
  header.writeUInt16BE(content.length, 2);
  return Buffer.concat([header, content]);
}

export interface Halves {
  /** The secret key, as version 1 DER. */
  readonly secret: Buffer;
  /** The public key that the file states, if it states one. */
  readonly stated?: Buffer;
}

/** Separates the halves of a PKCS#8 key of either version. It throws if the key is damaged. */
export function halvesOf(der: Buffer): Halves {
  const [key] = elementsOf(der);
  const [version, algorithm, secret, ...rest] = key?.tag === SEQUENCE ? elementsOf(key.content) : [];
  if (!algorithm || !secret || !version?.whole.equals(VERSION_2)) return { secret: der };
  const [half, ...unknown] = rest.filter(({ tag }) => tag !== ATTRIBUTES);
  const bits = half?.tag === WRAPPED_PUBLIC_KEY ? elementsOf(half.content)[0] : half;
  if (
    unknown.length > 0 ||
    (half && (![PUBLIC_KEY, WRAPPED_PUBLIC_KEY].includes(half.tag) || bits?.content[0] !== 0))
  ) {
    throw new RangeError("the public half is damaged");
  }
  // A bit string starts with its count of unused bits.
  return { secret: sequenceOf([VERSION_1, algorithm.whole, secret.whole]), stated: bits?.content.subarray(1) };
}

/** The seed, if this is an Ed25519 key in its shortest form. To start OpenSSL's reader takes longer than to sign. */
export function plainSeedOf(der: Buffer): Buffer | undefined {
  const head = der.subarray(0, BEFORE_SEED.length);
  const seed = der.subarray(BEFORE_SEED.length);
  return head.equals(BEFORE_SEED) && seed.length === 32 ? Buffer.from(seed) : undefined;
}
