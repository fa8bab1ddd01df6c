/** Recognises a key that an env file or a secret store has left wrapped. No message from here repeats any of the text. */
import { Refusal } from "../core/base/refusal.js";
import { isLiteral, looksSecret } from "./formats.js";

const QUOTES = /^[\\"'`‘’“”]+\s*/;
const CLOSING_QUOTES = /[\\"'`‘’“”]{1,4}$/;
/** The identifier of Ed25519 in DER, or the start of an OpenSSH secret key. */
const BINARY_KEY = /^30.{2,20}06032b6570|^6f70656e7373682d6b65792d7631/;

function causeOf(text: string): readonly [cause: string, hint: string] | undefined {
  if (QUOTES.test(text)) {
    const inner = text.replace(QUOTES, "").replace(CLOSING_QUOTES, "");
    if (!isLiteral(inner) && !looksSecret(inner) && !encodingOf(inner)) return undefined;
    return ["is inside quotes", "remove the quotes; docker --env-file and some secret stores keep them in the value"];
  }
  if (looksSecret(text) || text.includes("-----BEGIN ")) {
    return ["has other text before it", "give the key alone, from its -----BEGIN line or its opening brace"];
  }
  return encodingOf(text);
}

function encodingOf(text: string): readonly [cause: string, hint: string] | undefined {
  if (!/^[\w+/=\s-]{40,}$/.test(text)) return undefined;
  const bytes = Buffer.from(text, "base64");
  if (/^(?:-----BEGIN |\{\s*"|ssh-ed25519 |did:|[0-9a-f]{64}$)/.test(bytes.toString().trim())) {
    return ["is encoded in base64", "decode it first, with base64 -d"];
  }
  if (!BINARY_KEY.test(bytes.toString("hex", 0, 20))) return undefined;
  return ["is base64 with no -----BEGIN and -----END lines", "give the whole PEM, with those lines"];
}

/** Says why text that is not a key as it stands cannot be read, if a key can be seen inside it. */
export function wrappedKey(text: string, place: string): Refusal | undefined {
  const [cause, hint] = causeOf(text) ?? [];
  return cause ? new Refusal("unreadable", `${place} ${cause}`, { hint }) : undefined;
}
