import type { Token } from "../../src/core/token/wire.js";
import type { Desk } from "../support/cli.js";
import { coder, link, proofOf, root } from "../support/core.js";

export const tokenWith = (limits: Record<string, unknown>) => link(root, coder, limits, undefined, Date.now());
export const callUnder = (token: Token, cost = 0.1) =>
  JSON.stringify(proofOf(token, { args: { cost }, now: Date.now() }));

export const writeCalls = (desk: Desk, name: string, token: Token, length: number) =>
  Array.from({ length }, (_, at) => desk.write(`calls/${name}-${at}.json`, callUnder(token)));
