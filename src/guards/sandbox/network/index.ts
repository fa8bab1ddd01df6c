/** Whatever leaves a sandbox is a request, and each request is a call at the gate. */

export { namedCredentials } from "./credentials.js";
export { type RequestFilter, requestFilter } from "./filter.js";
export { gitLogins } from "./git-logins.js";
export { type Loopback, loopbackOf } from "./loopback.js";
export { explainPushes } from "./refused-pushes.js";
