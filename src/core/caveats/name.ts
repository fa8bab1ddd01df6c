/** The `name` caveat: what the issuer calls its delegate. It is for people to read, and restricts nothing. */
import { text } from "../json/shape.js";
import type { CaveatDefinition } from "./definition.js";

/** With no slash, colon or bracket, it cannot pass for a DID or for another key's helper. */
const NAME = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} ._-]{0,62}[\p{L}\p{M}\p{N}])?$/u;

export const name: CaveatDefinition<string> = {
  shape: text(NAME, "at most 64 letters and digits, with spaces, dots, hyphens or underscores between them"),
  needs: "chain",
  check: () => undefined,
  widens: () => false,
  describe: (given) => `named ${JSON.stringify(given)} by its issuer`,
};
