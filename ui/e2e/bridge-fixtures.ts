// Real servers and a bridge to them, all on loopback and on free ports. Each is killed when its test ends.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "@playwright/test";
import { drive, inRepository } from "./fixtures";

/** Other variables would act as flags. etcd 3.4 runs on Arm only if told to. */
const env = { ETCD_UNSUPPORTED_ARCH: process.arch };

function program(name: string): string {
  const path = inRepository(`.tools/${name}`);
  const missing = `.tools/${name} is missing; \`make .tools/${name}\` installs it`;
  if (!existsSync(path) && process.env.RAFTARIUM_REQUIRE_REAL) throw new Error(missing);
  base.skip(!existsSync(path), missing);
  return path;
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => promisify(server.close).call(server)));
  return ports;
}

class Server {
  private child?: ChildProcess;

  constructor(
    private readonly command: string[],
    private readonly ready: RegExp,
  ) {}

  /** It waits on the log, not the port, so that no request can reach a stranger's server. */
  start(): Promise<string> {
    const child = spawn(this.command[0], this.command.slice(1), { env });
    this.child = child;
    return new Promise((resolve, reject) => {
      let log = "";
      const read = (data: Buffer) => {
        log = (log + data).slice(-100_000);
        const found = this.ready.exec(log);
        if (found) resolve(found[0]);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("exit", () => reject(new Error(`${this.command[0]} ended:\n${log}`)));
    });
  }

  async kill(): Promise<void> {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
  }
}

function realServers(folder: string, started: Server[]) {
  const server = (command: string[], ready: RegExp) => started[started.push(new Server(command, ready)) - 1];
  const run = async (name: string, args: string[], input = "") => {
    const running = promisify(execFile)(program(name), args, { env });
    running.child.stdin.on("error", () => undefined).end(input);
    return (await running).stdout;
  };
  return {
    server,
    /** Members m1, m2 and so on. */
    async etcd(name: "etcd" | "etcd-3.4", size: number) {
      program("etcdctl");
      const urls = (await freePorts(2 * size)).map((port) => `http://127.0.0.1:${port}`);
      const [clients, peers] = [urls.slice(0, size), urls.slice(size)];
      const members = clients.map((url, at) => {
        const flags = {
          name: `m${at + 1}`,
          "data-dir": join(folder, `m${at + 1}`),
          "listen-client-urls": url,
          "advertise-client-urls": url,
          "listen-peer-urls": peers[at],
          "initial-advertise-peer-urls": peers[at],
          "initial-cluster": peers.map((peer, other) => `m${other + 1}=${peer}`).join(),
          "heartbeat-interval": 100,
          "election-timeout": 700,
          logger: "zap",
        };
        const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
        return server([program(name), ...args], /serving client traffic/);
      });
      await Promise.all(members.map((member) => member.start()));
      const etcdctl = (args: string[], input?: string) => run("etcdctl", [`--endpoints=${clients}`, ...args], input);
      return { members, endpoints: clients.join(), etcdctl };
    },
    /** Datacenters dc1 and dc2, with one server each. */
    async consul() {
      const ports = await freePorts(8);
      const agents = ["dc1", "dc2"].map((datacenter, at) => {
        const [http, rpc, lan, wan] = ports.slice(4 * at);
        const file = join(folder, `${datacenter}.json`);
        const config = {
          server: true,
          bootstrap_expect: 1,
          node_name: `s${at + 1}`,
          datacenter,
          data_dir: join(folder, datacenter),
          bind_addr: "127.0.0.1",
          client_addr: "127.0.0.1",
          ports: { dns: -1, http, server: rpc, serf_lan: lan, serf_wan: wan },
          retry_join_wan: at > 0 ? [`127.0.0.1:${ports[3]}`] : [],
          retry_interval_wan: "1s",
          disable_update_check: true,
          disable_anonymous_signature: true,
          performance: { raft_multiplier: 1 },
        };
        writeFileSync(file, JSON.stringify(config));
        return server([program("consul"), "agent", "-config-file", file], /New leader elected/);
      });
      for (const agent of agents) await agent.start();
      const address = `127.0.0.1:${ports[0]}`;
      const put = (datacenter: string, key: string, value: string) =>
        run("consul", ["kv", "put", `-http-addr=${address}`, `-datacenter=${datacenter}`, key, value]);
      await expect(() => put("dc2", "ready", "yes")).toPass();
      return { address, put };
    },
  };
}

interface Fixtures {
  real: ReturnType<typeof realServers>;
  /** Starts `raftarium serve` with some flags, and opens the address that it prints. */
  bridge: (...flags: string[]) => Promise<ReturnType<typeof drive> & { token: string; server: Server }>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  real: async ({}, use) => {
    const [folder, started] = [mkdtempSync(join(tmpdir(), "raftarium-")), [] as Server[]];
    await use(realServers(folder, started));
    await Promise.all(started.map((server) => server.kill()));
    rmSync(folder, { recursive: true });
  },
  bridge: async ({ page, real }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    await use(async (...flags) => {
      const command = [inRepository("bin/raftarium"), "serve", "--listen", "127.0.0.1:0", ...flags];
      const server = real.server(command, /http\S+#bridge=\S+(?=\s)/);
      const [url, token] = (await server.start()).split("#bridge=");
      const site = drive(page, url);
      await site.open(`bridge=${token}`);
      return { ...site, token, server };
    });
    expect(problems).toEqual([]);
  },
});
