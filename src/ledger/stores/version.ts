/**
 * Pruning adds this to a ledger's schema version. A release that knows nothing of pruning then refuses the ledger, and
 * goes on working with any that was never pruned.
 */
export const PRUNED = 1000;

export const isPruned = (version: number): boolean => version >= PRUNED;

export const schemaOf = (version: number): number => (isPruned(version) ? version - PRUNED : version);

/** The version of the same ledger under another schema. */
export const withSchema = (version: number, schema: number): number => version - schemaOf(version) + schema;
