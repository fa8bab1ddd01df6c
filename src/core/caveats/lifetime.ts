import { clockReading, instant } from "../base/time.js";
import { time } from "../json/shape.js";
import { against, type CaveatDefinition } from "./definition.js";

export const expiresAt: CaveatDefinition<string> = {
  shape: time,
  needs: "chain",
  check: (expiry, { now }) =>
    now <= instant(expiry)
      ? undefined
      : {
          code: "expired",
          message: `the token expired at ${expiry}, and ${clockReading(now)}`,
          hint: "ask the link's issuer for a new token",
          topic: "token_expired",
        },
  widens: against("expires_at", (expiry, above) => instant(expiry) > instant(above)),
  describe: (expiry) => `until ${expiry}`,
};

export const notBefore: CaveatDefinition<string> = {
  shape: time,
  needs: "chain",
  check: (start, { now }) =>
    now >= instant(start)
      ? undefined
      : { code: "not_yet_valid", message: `the token is not valid before ${start}, and ${clockReading(now)}` },
  widens: against("not_before", (start, above) => instant(start) < instant(above)),
  describe: (start) => `not before ${start}`,
};
