/** Masks for a call that will be signed. Two calls that differ in anything still differ when they are masked. */

import { createHmac } from "node:crypto";
import type { AnySigner } from "../crypto/identity.js";
import { signMessage } from "../crypto/signing.js";
import { kindOfSecret, type Masks } from "./mask.js";

/** Everything else that a key signs is JSON or a hash, so this signature is never published. */
const PURPOSE = "trustchain: the key that masks secrets in records, version 1";

const keys = new WeakMap<AnySigner, string>();

/** Text that looks like a mask gains one `not_`, so that only a mask is ever `masked_` and 32 hex digits. */
export const markImitations = (text: string): string => text.replace(/masked_(?=(?:not_)*[\da-f]{32})/g, "masked_not_");

/** An Ed25519 key signs one text in one way, so the masks are the same in every process, wherever the key is kept. */
export async function masksOf(holder: AnySigner): Promise<Masks["secret"]> {
  const key = keys.get(holder) ?? (await signMessage(holder, PURPOSE));
  keys.set(holder, key);
  return (secret) =>
    `${kindOfSecret(secret)}masked_${createHmac("sha256", key).update(secret).digest("hex").slice(0, 32)}`;
}
