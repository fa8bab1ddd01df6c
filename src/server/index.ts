/** What the command line may use of this folder. */

export { type ServeOptions, serveGate } from "./serve.js";
