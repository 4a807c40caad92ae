import { readdir, readFile } from "node:fs/promises";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { InputError } from "../files/errors.js";
import { parseOptions } from "../workflows/options.js";
import { EditConflict } from "../workflows/project/revisions.js";
import { addModel, runPath } from "../workflows/project/runs.js";
import { addPhoto, parseSheet } from "../workflows/project/uploads.js";
import { type CallName, calls } from "./calls/all.js";
import { resultFile, zippedResults } from "./downloads.js";
import { failureOf } from "./failure.js";
import { guard } from "./guard.js";
import { picture, stampOf, Tiles } from "./pictures.js";
import type { Session } from "./session.js";

const APP_FOLDER = new URL("./app/", import.meta.url);
const MOST_MEGABYTES = { call: 32, upload: 1000 };
/** Observable Plot puts a style element in each chart. */
const APP_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/** Whatever a file in the project holds, it runs no script and loads nothing. */
const FILE_POLICY =
  "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'";

const pictureQuery = z.object({ photo: z.string(), side: z.coerce.number().min(16).max(8192) });
const tileQuery = z.object({
  photo: z.string(),
  x: z.coerce.number(),
  y: z.coerce.number(),
  radius: z.coerce.number().min(0.1).max(1e5),
});

function send(context: Context, name: string, content: Uint8Array, policy = FILE_POLICY): Response {
  return context.body(content as Uint8Array<ArrayBuffer>, 200, {
    "content-type": getMimeType(name) ?? "application/octet-stream",
    "content-security-policy": policy,
  });
}

/** Draws nothing where the browser still has the picture of this very file. */
async function sendPicture(
  context: Context,
  path: string,
  draw: () => Promise<Buffer>,
): Promise<Response> {
  const tag = `"${await stampOf(path)}"`;
  context.header("etag", tag);
  context.header("cache-control", "private, max-age=60");
  if (context.req.header("if-none-match") === tag) return context.body(null, 304);
  return send(context, "picture.jpg", await draw());
}

function limitedTo(megabytes: number): ReturnType<typeof bodyLimit> {
  return bodyLimit({
    maxSize: megabytes * 1e6,
    onError: (context) => context.json({ failure: `This is over ${megabytes} MB.` }, 413),
  });
}

export function routes(session: Session, token: string): Hono {
  const { folder } = session.project;
  const tiles = new Tiles();
  const app = new Hono();

  app.post("/calls/:name", limitedTo(MOST_MEGABYTES.call), async (context) => {
    const name = context.req.param("name");
    if (!Object.hasOwn(calls, name)) return context.notFound();
    const input: unknown = await context.req.json().catch(() => undefined);
    return context.json({ result: await calls[name as CallName](session, input as never) });
  });

  app.post(
    "/uploads/:kind{photo|sheet|model}",
    limitedTo(MOST_MEGABYTES.upload),
    async (context) => {
      const take = { photo: addPhoto, sheet: parseSheet, model: addModel };
      const kind = context.req.param("kind") as keyof typeof take;
      const content = new Uint8Array(await context.req.arrayBuffer());
      const name = context.req.query("name") ?? "";
      return context.json({
        result: await session.edit<unknown>(() => take[kind](folder, name, content)),
      });
    },
  );

  app.get("/picture", (context) => {
    const { photo, side } = parseOptions(pictureQuery, context.req.query());
    const path = session.project.photo(photo);
    return sendPicture(context, path, () => picture(path, side));
  });

  app.get("/tile", (context) => {
    const { photo, ...seed } = parseOptions(tileQuery, context.req.query());
    const path = session.project.photo(photo);
    return sendPicture(context, path, () => tiles.of(path, seed));
  });

  app.get("/results.zip", async (context) =>
    send(context, "results.zip", await zippedResults(folder)),
  );

  app.get("/results/:name{.+}", async (context) => {
    const name = context.req.param("name");
    return send(context, name, await resultFile(folder, name));
  });

  app.get("/models/:run{[0-9]+}/:name", async (context) => {
    const { run, name } = context.req.param();
    if (!["report.html", "model.safetensors"].includes(name)) return context.notFound();
    return send(context, name, await readFile(runPath(folder, Number(run), name)));
  });

  const sendApp = async (context: Context, name: string): Promise<Response> =>
    (await readdir(APP_FOLDER)).includes(name)
      ? send(context, name, await readFile(new URL(name, APP_FOLDER)), APP_POLICY)
      : context.notFound();
  app.get("/app/:name", (context) => sendApp(context, context.req.param("name")));

  return new Hono()
    .use(async (context, next) => {
      context.header("cache-control", "no-store");
      context.header("x-content-type-options", "nosniff");
      // The token is in every address. Under `no-referrer`, browsers would also withhold the origin.
      context.header("referrer-policy", "same-origin");
      context.header("cross-origin-resource-policy", "same-origin");
      await next();
    })
    .use(guard(token))
    .get(`/${token}`, (context) => context.redirect(`/${token}/`))
    .get(`/${token}/`, (context) => sendApp(context, "index.html"))
    .route(`/${token}`, app)
    .onError((error, context) => {
      context.header("cache-control", "no-store");
      const status = error instanceof EditConflict ? 409 : error instanceof InputError ? 400 : 500;
      return context.json({ failure: folder.shorten(failureOf(error)) }, status);
    });
}
