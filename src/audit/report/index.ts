/** Tells what an audit found as one HTML page, for someone who has no terminal. It is loaded only to write one. */
export { gatherReport } from "./gather.js";
export { pageOf } from "./page.js";
