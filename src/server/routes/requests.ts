/** The routes by which a key asks for a token, and a root answers. */

import * as v from "valibot";
import { Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { anyObject, did, hex32, whole } from "../../core/json/shape.js";
import { TOKEN_DENIAL, TOKEN_REQUEST } from "../../core/statements/token-request.js";
import { openToken } from "../../core/verify/authenticate.js";
import { stateWire } from "../../gate/remote/token-requests.js";
import { type Route, route, signedRoute } from "../route.js";
import { document, textOf } from "./calls.js";

export const REQUEST_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/token-requests": signedRoute(
    { statement: v.optional(anyObject), held: v.optional(hex32), record: v.optional(whole) },
    async ({ statement, held, record }, context, login) => {
      context.logins.spend(login, false);
      const requests = await context.tokenRequests();
      if (record !== undefined && !statement)
        return { answer: stateWire(await requests.stateOf(login.key, record)), isCredential: true };
      const request = record === undefined && statement && TOKEN_REQUEST.open(statement);
      if (!request || request.signer !== login.key)
        throw usage("the query must have the key's own request, or a record");
      let isNew = false;
      const state = await requests.ask(request, held, (waiting) => {
        isNew = true;
        context.options.onTokenRequest?.(waiting);
      });
      return { answer: stateWire(state), isCredential: isNew };
    },
  ),

  "/v1/token-replies": route(
    { of: whole, agent: did, token: v.optional(document), denial: v.optional(anyObject) },
    async ({ of, agent, token, denial }, context) => {
      if ((token === undefined) === (denial === undefined)) throw usage("the request must have a token or a denial");
      const answer = token === undefined ? TOKEN_DENIAL.open(denial) : openToken(textOf(token));
      const by = "links" in answer ? answer.root : answer.signer;
      if (!(await context.hasRole(by, ["root"])))
        throw new Refusal(
          "not_authorised",
          `only a root may answer a request for a token, and this gate does not count ${by} as one`,
        );
      return {
        answer: { record: await (await context.tokenRequests()).answer(agent, of, answer) },
        isCredential: true,
      };
    },
  ),
};
