import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** The variables that torchrun would give each rank, on loopback. */
export async function launchVariables(count: number) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return Array.from({ length: count }, (_, rank) => ({
    ...{ RANK: `${rank}`, LOCAL_RANK: `${rank}`, WORLD_SIZE: `${count}` },
    ...{ MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${port}`, OMP_NUM_THREADS: "1" },
    GLOO_SOCKET_IFNAME: process.platform === "darwin" ? "lo0" : "lo",
  }));
}
