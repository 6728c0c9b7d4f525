import { defineConfig } from "@playwright/test";
import { launchOptions } from "./e2e/serve.js";

export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 15_000 },
  reporter: "line",
  use: { launchOptions, viewport: { width: 1366, height: 768 }, locale: "en-GB", actionTimeout: 20_000 },
  projects: [
    { name: "page", testIgnore: "sites/**" },
    { name: "sites", testMatch: "sites/*.spec.js", timeout: 900_000 },
  ],
});
