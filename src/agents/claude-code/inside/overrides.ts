/**
 * Settings that must hold inside a run. Its own sandbox cannot start inside another. Before `WebFetch` it would ask its
 * maker about the host, which is one more request to approve.
 */
export const OVERRIDES = { sandbox: { enabled: false }, disableAllHooks: false, skipWebFetchPreflight: true };
