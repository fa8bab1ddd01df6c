/**
 * Marks a type whose values only the verifier makes. No literal can have a private member, and a spread drops it, so
 * an edited copy of a verified value does not compile where a verified one is needed. It exists only as a type.
 */
export declare abstract class Verified {
  private readonly verified: never;
}
