import { Refusal } from "../../base/refusal.js";
import type { Backend } from "./backend.js";
import { noble } from "./noble.js";
import { loadSodium } from "./sodium.js";

/** libsodium where it loads and noble otherwise, unless `TRUSTCHAIN_BACKEND` names one. Both give the same verdicts. */
export function choose(): Backend {
  const name = process.env.TRUSTCHAIN_BACKEND;
  if (name === "noble") return noble;
  if (name && name !== "sodium") throw new Refusal("usage", 'TRUSTCHAIN_BACKEND must be "sodium" or "noble"');
  try {
    return loadSodium();
  } catch {
    if (name) throw new Refusal("usage", "TRUSTCHAIN_BACKEND asks for sodium, but sodium-native does not load");
    return noble;
  }
}
