/** What the command line may use of this folder. */

export { GRANT_VERDICTS, parseCalls, recordedCalls, type SampleCall } from "./calls.js";
export { type GrantFile, grantFrom, readGrantFile, withSourcesFound } from "./file.js";
export { suggestGrant } from "./suggest.js";
export { keyWarnings, type TestedCall, testGrant } from "./test.js";
export { tightened } from "./tighten.js";
