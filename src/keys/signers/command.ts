/**
 * This folder signs with keys that are kept elsewhere.
 *
 * Signing with a command, for a key in Vault, a cloud KMS or any other store.
 */

import * as v from "valibot";
import { closedOptions } from "../../core/base/options.js";
import { Refusal } from "../../core/base/refusal.js";
import { MILLISECONDS } from "../../core/base/time.js";
import { type AsyncSigner, didOf } from "../../core/crypto/identity.js";
import { text } from "../../core/json/shape.js";
import { childEnvironment } from "../../system/child-env.js";
import { exists } from "../../system/files.js";
import { capture } from "../../system/process/capture.js";

export const signerCommandShape = v.strictObject({
  /** A shell command line. It reads the bytes on stdin, and prints the signature in hex or base64. */
  command: v.string(),
  /** Where it runs. It is fixed, so that a relative name never means a file in whatever folder we are run from. */
  cwd: text(/^(?:\/|[A-Za-z]:\\)/, "an absolute path"),
});

export type SignerCommand = v.InferInput<typeof signerCommandShape>;

const TIMEOUT = 30 * MILLISECONDS.s;

const checkOptions = closedOptions<SignerCommand>("the signer command", { command: "any", cwd: "any" });

const MOST_FOR_AWS = 4096;

function sizeNote(input: string): string {
  const size = Buffer.byteLength(input);
  return size > MOST_FOR_AWS ? ` on a message of ${size} bytes (AWS KMS signs at most ${MOST_FOR_AWS})` : "";
}

/** Like any `AsyncSigner`'s, each of its signatures is verified before it is used. */
export function commandSigner(publicKey: string, options: SignerCommand, timeout: number = TIMEOUT): AsyncSigner {
  checkOptions(options);
  const { command, cwd } = options;
  const did = didOf(publicKey);
  const failed = (cause: string, hint?: string): Refusal =>
    new Refusal("signer_failed", `the signer command for ${did} ${cause}`, { hint });

  async function sign(input: string): Promise<string> {
    if (!exists(cwd))
      throw failed(`cannot run, because its folder ${cwd} is gone`, "remove the key, and import it again");
    const ran = await capture(command, { env: childEnvironment(), cwd, input, timeout, maxBytes: 4096 });
    if ("fault" in ran)
      throw failed(
        ran.fault + sizeNote(input),
        ran.stderr ? `its stderr ended with ${JSON.stringify(ran.stderr)}` : undefined,
      );
    // base64 and xxd wrap their lines.
    const printed = ran.stdout.toString().replace(/\s/g, "");
    if (/^[0-9a-f]{128}$/i.test(printed)) return printed.toLowerCase();
    if (/^[\w+/-]{86}(?:==)?$/.test(printed)) return Buffer.from(printed, "base64").toString("hex");
    throw failed("did not print a signature: expected 64 bytes in hex or base64, and nothing else");
  }
  return { did, publicKey, sign };
}
