/** Makes and checks Ed25519 signatures. */

import { Refusal } from "../../base/refusal.js";
import type { Backend } from "./backend.js";
import { noble } from "./noble.js";
import { loadSodium } from "./sodium.js";

let chosen: Backend | undefined;

function choose(name: string | undefined): Backend {
  if (name === "noble") return noble;
  if (name && name !== "sodium") throw new Refusal("usage", 'TRUSTCHAIN_BACKEND must be "sodium" or "noble"');
  try {
    return loadSodium();
  } catch {
    if (name) throw new Refusal("usage", "TRUSTCHAIN_BACKEND asks for sodium, but sodium-native does not load");
    return noble;
  }
}

/** libsodium where it loads and noble otherwise, unless `TRUSTCHAIN_BACKEND` names one. Both give the same verdicts. */
export function backend(): Backend {
  chosen ??= choose(process.env.TRUSTCHAIN_BACKEND);
  return chosen;
}

/** Whether `signature` (hex) is `publicKey`'s (hex) over `message`. */
export type SignatureCheck = (signature: string, message: string, publicKey: string) => boolean;

export const checkSignature: SignatureCheck = (signature, message, publicKey) =>
  backend().verify(Buffer.from(signature, "hex"), Buffer.from(message), Buffer.from(publicKey, "hex"));
