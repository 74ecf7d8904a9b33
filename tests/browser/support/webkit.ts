// Playwright drives only its own build of WebKit, so WebKitGTK is driven over classic WebDriver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";

const TIMEOUT_MS = 90_000;

async function listenOnLoopback(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function findFreePort() {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}

/** The browser keeps its profile in `directory`. Call `close` even if `start` fails. */
export class WebKitBrowser {
  /** The requests to any host but 127.0.0.1. The proxy refuses them all. */
  readonly blockedUrls: string[] = [];
  private readonly proxy = createServer();
  private driverPid?: number;
  private driverUrl = "";
  private sessionPath = "";

  async start(directory: string) {
    for (const type of ["request", "connect"]) {
      this.proxy.on(type, ({ url, socket }) => {
        this.blockedUrls.push(url);
        socket.destroy();
      });
    }
    const proxyAddress = `127.0.0.1:${await listenOnLoopback(this.proxy)}`;
    const port = await findFreePort();
    await mkdir(directory, { recursive: true });
    // A process group, so that `close` also ends the X server and the browser.
    this.driverPid = spawn("xvfb-run", ["-a", "-s", "-screen 0 1440x900x24", "WebKitWebDriver", `--port=${port}`], {
      detached: true,
      stdio: "ignore",
      env: { PATH: process.env.PATH, HOME: directory, TMPDIR: directory, WEBKIT_DISABLE_COMPOSITING_MODE: "1" },
    }).pid;
    this.driverUrl = `http://127.0.0.1:${port}`;
    await expect(() => this.sendCommand("GET", "/status")).toPass({ timeout: TIMEOUT_MS });
    const { sessionId } = await this.sendCommand("POST", "/session", {
      capabilities: {
        alwaysMatch: {
          proxy: { proxyType: "manual", httpProxy: proxyAddress, sslProxy: proxyAddress, noProxy: ["127.0.0.1"] },
          timeouts: { implicit: TIMEOUT_MS, pageLoad: TIMEOUT_MS },
        },
      },
    });
    this.sessionPath = `/session/${sessionId}`;
    await this.sendCommand("POST", "/window/rect", { width: 1440, height: 900 });
  }

  close() {
    if (this.driverPid) process.kill(-this.driverPid);
    this.proxy.close();
  }

  private async sendCommand(method: string, path: string, parameters?: object) {
    const response = await fetch(this.driverUrl + this.sessionPath + path, {
      method,
      body: JSON.stringify(parameters),
    });
    const { value } = await response.json();
    if (!response.ok)
      throw new Error(`WebDriver ${method} ${path} ${JSON.stringify(parameters)}: ${value.error} ${value.message}`);
    return value;
  }

  goto(url: string) {
    return this.sendCommand("POST", "/url", { url });
  }

  evaluate(pageFunction, ...args) {
    return this.sendCommand("POST", "/execute/sync", { script: `return (${pageFunction})(...arguments)`, args });
  }

  /** Waits for the first match of a CSS selector, or of an XPath that starts with "//". */
  private async findElementPath(selector: string) {
    const using = selector.startsWith("//") ? "xpath" : "css selector";
    return `/element/${Object.values(await this.sendCommand("POST", "/element", { using, value: selector }))[0]}`;
  }

  async click(selector: string) {
    await this.sendCommand("POST", `${await this.findElementPath(selector)}/click`, {});
  }

  clickButton(name: string) {
    return this.click(`//*[self::button or self::a][not(@disabled)][starts-with(normalize-space(), "${name}")]`);
  }

  /** For a file input, `text` is the file's path. */
  async type(selector: string, text: string) {
    await this.sendCommand("POST", `${await this.findElementPath(selector)}/value`, { text });
  }

  expectText(selector: string) {
    return expect.poll(() => this.evaluate((css) => document.querySelector(css)?.textContent ?? "", selector), {
      message: selector,
      timeout: TIMEOUT_MS,
    });
  }
}
