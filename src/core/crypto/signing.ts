/** One way to sign, whether the key answers at once or later. */
import { messageOf, Refusal } from "../base/refusal.js";
import type { AnySigner, Signer } from "./identity.js";
import { checkSignature } from "./signature/index.js";

/** What a signing function returns: the value for a `Signer`, and a promise of it for an `AsyncSigner`. */
export type SignedBy<S extends AnySigner, T> = S extends Signer ? T : Promise<T>;

/** Goes on from something signed: at once if it is ready, and otherwise when it is. */
export function whenSigned<S extends AnySigner, T, U>(signed: SignedBy<S, T>, next: (value: T) => U): SignedBy<S, U> {
  return (signed instanceof Promise ? signed.then(next) : next(signed as T)) as SignedBy<S, U>;
}

/** Signs a message. A signature that comes later was made outside this process, so it is verified before it is used. */
export function signMessage<S extends AnySigner>(signer: S, message: string): SignedBy<S, string> {
  const signature = signer.sign(message);
  return (typeof signature === "string" ? signature : checked(signer, message, signature)) as SignedBy<S, string>;
}

async function checked({ did, publicKey }: AnySigner, message: string, pending: Promise<string>): Promise<string> {
  const failed = (cause: string): Refusal => new Refusal("signer_failed", `the signer for ${did} ${cause}`);
  const signature: unknown = await Promise.resolve(pending).catch((error: unknown) => {
    throw error instanceof Refusal ? error : failed(`failed: ${messageOf(error)}`);
  });
  if (typeof signature !== "string" || !/^[0-9a-f]{128}$/.test(signature)) {
    throw failed("did not return a signature of 128 lowercase hex digits");
  }
  if (!checkSignature(signature, message, publicKey)) {
    throw failed("returned a signature that does not verify: it used another key, or signed other bytes");
  }
  return signature;
}
