/** What is recorded of a call that the hook could not understand. It is always refused. */

import { clip, Refusal } from "../../core/base/refusal.js";
import type { JsonObject } from "../../core/json/value.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { UNREAD } from "../../gate/gatekeeper.js";
import type { HookEvent } from "./event.js";

const MOST_FIELDS = 12;

/** Only the fields that say what a tool acts on keep their values. Any other may hold a file's content. */
const NAMES_TARGET = /^(?:command|cmd|cwd|workdir|url|glob|pattern|(?:\w+_)?path)$/;

/** Only the first line, since a patch is a command too. It is masked before it is cut: half a token is of no known kind. */
function startOf(text: string, length: number): string {
  const [line = ""] = text.slice(0, 16_384).toWellFormed().split("\n", 1);
  return clip(maskedForShow(line, null).args as string, length);
}

export function unreadCall(
  { tool, input }: HookEvent,
  fault: Refusal,
): { action: string; args: JsonObject; objection: Refusal } {
  const fields = Object.entries(input)
    .slice(0, MOST_FIELDS)
    .map(([name, value]) => [
      startOf(name, 40),
      NAMES_TARGET.test(name) && typeof value === "string" ? startOf(value, 200) : null,
    ]);
  const texts = Object.values(input).flatMap((value) => (typeof value === "string" ? value.slice(0, 16_384) : []));
  const { message } = maskedForShow(texts.slice(0, MOST_FIELDS), fault.message);
  const code = fault.code === "argument_unsafe" || fault.code === "too_large" ? fault.code : "malformed";
  return {
    action: UNREAD,
    args: { tool: startOf(tool, 100), input: Object.fromEntries(fields) },
    objection: new Refusal(code, `the hook could not understand this call: ${startOf(message, 400)}`),
  };
}
