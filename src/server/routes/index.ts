/** Each route of a served gate. */

import type { Route } from "../route.js";
import { CALL_ROUTES } from "./calls.js";
import { PRUNE_ROUTES } from "./prunes.js";
import { READING_ROUTES } from "./reading.js";
import { REQUEST_ROUTES } from "./requests.js";
import { STATEMENT_ROUTES } from "./statements.js";

/** Every route that takes a POST, by its path. */
export const ROUTES: ReadonlyMap<string, Route> = new Map(
  Object.entries({ ...CALL_ROUTES, ...STATEMENT_ROUTES, ...REQUEST_ROUTES, ...PRUNE_ROUTES, ...READING_ROUTES }),
);
