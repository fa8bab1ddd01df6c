/** What the command line may use of this folder. */

export { guardCommand, outcomeOf } from "./guard.js";
export { Template } from "./template.js";
