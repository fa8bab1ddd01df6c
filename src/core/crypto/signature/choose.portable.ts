/** `choose.ts`, for a runtime that cannot load libsodium. */

import type { Backend } from "./backend.js";
import { noble } from "./noble.js";

export const choose = (): Backend => noble;
