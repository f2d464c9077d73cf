// Starts the built binary, whose path is in RETENTIO_TEST_BINARY, on a scratch store for the tests of one file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const binary = process.env.RETENTIO_TEST_BINARY;
assert(binary, "set RETENTIO_TEST_BINARY to the built binary");
const folder = await mkdtemp(join(tmpdir(), "retentio-"));
const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("RETENTIO_"));
const env = { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: folder };
const server = spawn(binary, ["--store", join(folder, "memory.db"), "serve", "--listen", "127.0.0.1:0"], { env });
process.on("exit", () => server.kill());
after(async () => {
  server.kill();
  await once(server, "close");
  await rm(folder, { recursive: true });
});

export const url = await new Promise((resolve, reject) => {
  let log = "";
  server.stderr.on("data", (text) => {
    const found = (log += text).match(/(http:\/\/127\.0\.0\.1:\d+)\s/);
    if (found) resolve(found[1]);
  });
  server.on("close", () => reject(new Error(log)));
});
while (!(await fetch(`${url}/readyz`)).ok) await sleep(50);
