/** Every command, in the order and under the titles that help gives them. A group comes before its members. */

import type { Section } from "../framework/program.js";
import { approve } from "./approve.js";
import { auditAdd } from "./audit/add.js";
import { auditCheckpoint } from "./audit/checkpoint.js";
import { auditErase } from "./audit/erase.js";
import { auditExport } from "./audit/export.js";
import { auditExposure } from "./audit/exposure.js";
import { auditImport } from "./audit/import.js";
import { auditInit } from "./audit/init.js";
import { auditLog } from "./audit/log.js";
import { auditPrune } from "./audit/prune.js";
import { auditReport } from "./audit/report.js";
import { auditRuns } from "./audit/runs.js";
import { auditShow } from "./audit/show.js";
import { auditTokens } from "./audit/tokens.js";
import { auditTrace } from "./audit/trace.js";
import { auditVerify } from "./audit/verify.js";
import { audit } from "./audit.js";
import { beliefSign } from "./belief/sign.js";
import { beliefVerify } from "./belief/verify.js";
import { belief } from "./belief.js";
import { completion } from "./completion.js";
import { doctor } from "./doctor.js";
import { exec } from "./exec.js";
import { grantDiff } from "./grant/diff.js";
import { grantSuggest } from "./grant/suggest.js";
import { grantTest } from "./grant/test.js";
import { grant } from "./grant.js";
import { HOOK_COMMANDS } from "./hook.js";
import { init } from "./init.js";
import { inspect } from "./inspect.js";
import { invoke } from "./invoke.js";
import { kernelCheck } from "./kernel/check.js";
import { kernelFreeze } from "./kernel/freeze.js";
import { kernelInit } from "./kernel/init.js";
import { kernel } from "./kernel.js";
import { keyImport } from "./key/import.js";
import { keyList } from "./key/list.js";
import { keyRemove } from "./key/remove.js";
import { keyShow } from "./key/show.js";
import { key } from "./key.js";
import { keygen } from "./keygen.js";
import { mcpGuard } from "./mcp/guard.js";
import { mcpSign } from "./mcp/sign.js";
import { mcpTools } from "./mcp/tools.js";
import { mcp } from "./mcp.js";
import { mediate } from "./mediate.js";
import { attenuate } from "./mint/attenuate.js";
import { delegate } from "./mint/delegate.js";
import { pause } from "./pause.js";
import { request } from "./request.js";
import { resume } from "./resume.js";
import { revoke } from "./revoke.js";
import { run } from "./run.js";
import { serve } from "./serve.js";
import { spawn } from "./spawn.js";
import { trustCheck } from "./trust/check.js";
import { trust } from "./trust.js";
import { verify } from "./verify.js";

export const SECTIONS: readonly Section[] = [
  { title: "Main commands", commands: [keygen, delegate, attenuate, invoke, verify, revoke, audit] },
  {
    title: "Auditing",
    commands: [
      auditVerify,
      auditTokens,
      auditRuns,
      auditLog,
      auditShow,
      auditExposure,
      auditTrace,
      auditReport,
      auditExport,
      auditCheckpoint,
      auditInit,
      auditImport,
      auditAdd,
      auditErase,
      auditPrune,
    ],
  },
  { title: "A coding agent", commands: [init, run, doctor, ...HOOK_COMMANDS] },
  { title: "A command or CI", commands: [exec, spawn] },
  { title: "MCP", commands: [mcp, mcpTools, mcpGuard, mcpSign] },
  { title: "A team", commands: [serve, request, approve] },
  { title: "An incident", commands: [pause, resume] },
  {
    title: "Keys, grants and policy",
    commands: [
      ...[inspect, key, keyList, keyShow, keyImport, keyRemove, trust, trustCheck],
      ...[grant, grantDiff, grantTest, grantSuggest],
      ...[kernel, kernelInit, kernelCheck, kernelFreeze],
    ],
  },
  {
    title: "Seldom needed",
    commands: [
      belief,
      beliefSign,
      beliefVerify,
      mediate,
      completion(() => SECTIONS.flatMap(({ commands }) => commands)),
    ],
  },
];
