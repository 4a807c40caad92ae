import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { z } from "zod";
import { InputError } from "../files/errors.js";
import { parseOptions } from "../workflows/options.js";
import { Project } from "../workflows/project/project.js";
import { routes } from "./routes.js";
import { Session } from "./session.js";

const LOOPBACK = "127.0.0.1";

const optionsSchema = z.strictObject({
  /** Holds the photos. */
  folder: z.string().min(1).default("."),
  /** By default, any free one. */
  port: z.int().min(0).max(65535).default(0),
});

export type StudioOptions = z.input<typeof optionsSchema>;

export interface Studio {
  /** With this launch's token, without which nothing is served. */
  url: string;
  /** Resolves once a training under way has saved itself. */
  close: () => Promise<void>;
}

/** Serves the browser studio for a folder of photos, to this computer only. */
export async function studio(options: StudioOptions = {}): Promise<Studio> {
  const { folder, port } = parseOptions(optionsSchema, options);
  const session = new Session(await Project.open(folder));
  const token = randomBytes(16).toString("hex");
  const listener = getRequestListener(routes(session, token).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new InputError(`--port ${port}: another program uses this port. Give another, or none.`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      server.close().closeAllConnections();
      await session.close();
    },
  };
}
