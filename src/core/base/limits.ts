/** The largest input that a verifier reads. Anything past one of these is refused before any signature is checked. */
export const LIMITS = {
  bytes: 32 * 1024 * 1024,
  values: 1_000_000,
  nesting: 128,
  numberLength: 100,
  links: 32,
  caveats: 256,
  /** Approvals, assessments and beliefs in one proof, of each. */
  statements: 16,
  inputs: 256,
} as const;
