/** What the command line may use of this folder. */

export * from "./client/catalogue.js";
export * from "./client/choose-tools.js";
export * from "./client/list-tools.js";
export * from "./client/signing-proxy.js";
export * from "./guard/guard.js";
export * from "./guard/modes.js";
export * from "./protocol/channel.js";
export * from "./protocol/relay.js";
