/** The start of a request's body, for the person who must answer it. No other request has any of its body on record. */

import { isUtf8 } from "node:buffer";
import { valuesOfType } from "../../../core/caveats/index.js";
import { maskedForShow } from "../../../core/secrets/mask.js";
import { type Chain, caveatsOf } from "../../../core/token/chain.js";
import { limitOn, type RealCall } from "../../../gate/masked-call.js";
import type { Body } from "./bodies.js";

/** More is masked than is kept, since half a secret is of no known kind. */
const MASKED_BYTES = 4096;
const KEPT_CHARACTERS = 400;

/** A field of JSON or of a form whose name says that it is secret, up to its value. */
const SECRET_NAME = /[\w.-]{0,40}(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|private[_-]?key)/.source;
const IN_JSON = new RegExp(`("${SECRET_NAME}"\\s*:\\s*")(?:[^"\\\\]|\\\\.)+`, "gi");
const IN_FORM = new RegExp(`((?:^|&)${SECRET_NAME}=)[^&]+`, "gi");

function asksHuman(chain: Chain, call: RealCall): boolean {
  const quorums = valuesOfType(caveatsOf(chain.links), "approval");
  return limitOn(chain, call)?.kind === "NeedsHuman" || quorums.some(({ actions }) => actions.includes(call.action));
}

/** `body` ends with an ellipsis if there is more. A push, and a body that is not text, have none. */
export function bodyToShow(chain: Chain, call: RealCall, body: Body): { body: string } | undefined {
  if (body.bytes === 0 || call.args.refs || !asksHuman(chain, call)) return undefined;
  const start = body.start(MASKED_BYTES);
  if (body.bytes <= MASKED_BYTES && !isUtf8(start)) return undefined;
  const text = new TextDecoder().decode(start, { stream: true });
  if (text.includes("\ufffd")) return undefined;
  const named = text.replace(IN_JSON, "$1masked_secret").replace(IN_FORM, "$1masked_secret");
  const characters = [...(maskedForShow(named, null).args as string)];
  const isCut = body.bytes > MASKED_BYTES || characters.length > KEPT_CHARACTERS;
  return { body: characters.slice(0, KEPT_CHARACTERS).join("") + (isCut ? "…" : "") };
}
