/** Any signed statement, field by field. */

import { clip, formatTime, type Signed, typeOf, writeJson } from "../../core/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

export function fieldLines(payload: Signed["payload"], who: Names): string[] {
  const stated = Object.entries(payload).filter(
    ([name, value]) => name !== "type" && value !== undefined && value !== null,
  );
  const text = stated.map(([name, value = null]) => [
    name,
    who.within(clip(typeof value === "string" ? value : writeJson(value), 300)),
  ]);
  return columns(text, "  ");
}

export function statementLines(signed: Signed, who: Names): Line[] {
  const title = [
    styled("bold", typeOf(signed)),
    `, signed by ${who.full(signed.signer)} at ${formatTime(signed.signedAt)}`,
  ];
  return [title, ...fieldLines(signed.payload, who)];
}

export function statementJson({ id, signer, signedAt, payload }: Signed): object {
  return { id, signer_did: signer, signed_at: formatTime(signedAt), payload };
}
