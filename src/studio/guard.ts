import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** Any port, since a tunnel from another computer may use its own. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
const REFUSAL =
  "This is not the studio's address. Use the whole one that `plumule studio` printed; it changes at each launch.";

/**
 * Admits only requests for this computer, from the studio's own pages, whose path begins with the
 * token. A cookie would not do: browsers send it to every port of the host.
 */
export function guard(token: string): MiddlewareHandler {
  const expected = Buffer.from(`/${token}`);
  return async (context, next) => {
    const host = context.req.header("host") ?? "";
    const origin = context.req.header("origin");
    const given = Buffer.from(context.req.path).subarray(0, expected.length);
    const isAdmitted =
      LOOPBACK_HOST.test(host) &&
      (origin === undefined || origin === `http://${host}`) &&
      given.length === expected.length &&
      timingSafeEqual(given, expected);
    return isAdmitted ? next() : context.text(REFUSAL, 403);
  };
}
