/** Sets a coding agent up in a project, checks the set-up, and takes it out again. */

export { type Always, planAlways } from "./always.js";
export type { Change, Plan } from "./change.js";
export { diagnose, noteOn } from "./doctor/diagnose.js";
export type { Diagnosis, DoctorOptions } from "./doctor/diagnosis.js";
export { type Installation, planInstall } from "./install.js";
export { findProject, isSetUp, type Project } from "./project.js";
export { projectHeldBy, type SavedRun, savedRun } from "./saved.js";
export { planUndo } from "./undo.js";
