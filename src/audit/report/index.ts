/** The HTML report. The command line loads it only to write one. */
export { gatherReport } from "./gather.js";
export { pageOf } from "./page.js";
