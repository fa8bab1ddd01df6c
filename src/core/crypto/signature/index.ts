/** Makes and checks Ed25519 signatures. */

import { fromHex, utf8 } from "../../base/platform.js";
import type { Backend } from "./backend.js";
import { choose } from "./choose.js";

let chosen: Backend | undefined;

export function backend(): Backend {
  chosen ??= choose();
  return chosen;
}

/** Whether `signature` (hex) is `publicKey`'s (hex) over `message`. */
export type SignatureCheck = (signature: string, message: string, publicKey: string) => boolean;

export const checkSignature: SignatureCheck = (signature, message, publicKey) =>
  backend().verify(fromHex(signature), utf8(message), fromHex(publicKey));
