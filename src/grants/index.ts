/** Reads a grant file, tries calls against it, compares it with another, and suggests one from the calls that an agent made. */

export { GRANT_VERDICTS, parseCalls, recordedCalls, type SampleCall } from "./calls.js";
export { diffFiles } from "./compared.js";
export { type Difference, diffGrants, type GrantDiff } from "./diff.js";
export { type GrantFile, grantFrom, readGrantFile, ttlOf, withSourcesFound } from "./file.js";
export { extendGrant, suggestGrant } from "./suggest.js";
export { keyWarnings, type TestedCall, testGrant } from "./test.js";
export { tightened } from "./tighten.js";
