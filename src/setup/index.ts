/** What the command line may use of this folder. */

export { notesOn } from "./agent-notes.js";
export type { Change } from "./change.js";
export { type Diagnosis, type DoctorOptions, diagnose } from "./doctor.js";
export { type Installation, planInstall } from "./install.js";
export { findProject, isSetUp, type Project } from "./project.js";
export { planUndo } from "./undo.js";
