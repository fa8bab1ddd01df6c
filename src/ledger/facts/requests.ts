/** What a ledger keeps of each key's requests for tokens. */

import { Refusal } from "../../core/base/refusal.js";
import { MILLISECONDS } from "../../core/base/time.js";
import { parseJson } from "../../core/json/parse.js";
import { hashOfWanted, TOKEN_DENIAL, TOKEN_REQUEST } from "../../core/statements/token-request.js";
import type { Payload } from "../records/kinds.js";
import { type Asked, FACT } from "./keys.js";
import type { FactSheet } from "./sheet.js";

export const REQUEST_LIMITS = {
  bytes: 128 * 1024,
  waiting: 4,
  anHour: 20,
  life: 7 * MILLISECONDS.d,
  denial: 15 * MILLISECONDS.m,
} as const;

export const isWaiting = ({ statement, time }: Asked, now: number): boolean =>
  statement !== undefined && now - time <= REQUEST_LIMITS.life;

export async function foldRequest(
  { agent, statement, seq }: Payload<"request">,
  facts: FactSheet,
  time: number,
): Promise<void> {
  const { signer, payload } = TOKEN_REQUEST.open(parseJson(statement));
  if (signer !== agent) throw new Refusal("field_mismatch", "the request is not from the key that the record names");
  const earlier = (await facts.read(FACT.asked(agent))) ?? [];
  const kept = earlier.filter((one, at) => isWaiting(one, time) || earlier.length - at < REQUEST_LIMITS.anHour);
  facts.set(FACT.asked(agent), [...kept, { record: seq, time, wanted: hashOfWanted(payload), statement }]);
}

export async function foldReply(
  { of, agent, by, token, denial }: Payload<"reply">,
  facts: FactSheet,
  time: number,
): Promise<void> {
  const said = denial === undefined ? undefined : TOKEN_DENIAL.open(parseJson(denial));
  if (said && said.signer !== by)
    throw new Refusal("field_mismatch", "the denial is not from the key that the record names");
  const answer = said ? { denial: said.payload.reason ?? "", deniedAt: time } : { token };
  const asked = (await facts.read(FACT.asked(agent))) ?? [];
  facts.set(
    FACT.asked(agent),
    asked.map((one) => (one.record === of ? { record: of, time: one.time, wanted: one.wanted, ...answer } : one)),
  );
}
