/** Puts the gate in front of a command. */

export { guardCommand, outcomeOf } from "./guard.js";
export { Template } from "./template.js";
