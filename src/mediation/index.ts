/** Has a model challenge a claim or a call, grades what it finds, and signs the grade as an assessment. */

export { assess, checkLifetime } from "./assess.js";
export { type Comparison, compareFindings } from "./compare.js";
export { type Findings, readFindings } from "./findings.js";
export { MATERIAL_BYTES, type Material, materialOf } from "./material.js";
export { ANSWER_BYTES, challengeAll } from "./model.js";
export { promptFor } from "./prompt.js";
