/** Where this copy of trustchain is. */

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The package's folder. This code runs from the bundle in dist/cli. */
export const INSTALLATION = resolve(fileURLToPath(new URL("../..", import.meta.url)));

/** The words that start it. */
export const PROGRAM: readonly string[] = [process.execPath, join(INSTALLATION, "bin/trustchain.js")];
