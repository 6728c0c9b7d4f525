import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, figure, test } from "../lab.js";
import { serve } from "../serve.js";

const MANUAL = readFileSync("docs/embedding.md", "utf8");

/** The code blocks under one heading of the manual, so that what is tested is what people copy. */
function recipe(heading) {
  const section = MANUAL.split(/^#+ /m).find((text) => text.startsWith(heading));
  return [...section.matchAll(/```\w*\n(.*?)```/gs)].map((block) => block[1]);
}

function build(name, files, copyTo, command) {
  const directory = join(process.env.SITES, name);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
  if (copyTo) cpSync("dist", join(directory, copyTo), { recursive: true });
  execSync(command, { cwd: directory, stdio: "pipe" });
  return directory;
}

/** `make` builds the site for an origin, and returns its directory. */
async function use(page, make, { instant, darken }) {
  const mounts = {};
  const host = await serve(mounts);
  mounts["/manual/"] = make(host.origin);
  // The themes ask for fonts and statistics, which a test has no business fetching.
  await page.route(
    (url) => url.origin !== host.origin,
    (route) => route.fulfill({ body: "" }),
  );
  await page.goto(`${host.origin}/manual/`);
  await page.evaluate(() => (window.firstPage = true));
  for (let visit = 0; visit < 2; visit++) {
    await page.getByRole("link", { name: "To the figure" }).click();
    await expect(page.locator("offset-lab .card")).toHaveCount(2);
    await figure(page).click("+ Add consumer");
    await figure(page).wait(10);
    expect((await figure(page).group()).member_count).toBe(3);
    expect(await page.evaluate(() => window.firstPage === true)).toBe(instant);
    if (visit === 0) await page.goBack();
  }
  await expect(page.locator("offset-lab .lab.dark")).toHaveCount(0);
  await darken();
  await expect(page.locator("offset-lab .lab.dark")).toHaveCount(1);
  await page.screenshot({ path: join(mounts["/manual/"], "../figure.png") });
  host.close();
}

const SCENARIO = readFileSync("assets/scenarios/opening.toml", "utf8");
const HOME = "# Home\n\n[To the figure](figure.md)\n";

test("mdBook", async ({ page }) => {
  const [head, chapter] = recipe("mdBook");
  const files = {
    "book.toml": '[book]\ntitle = "Manual"\n',
    "theme/head.hbs": head,
    "src/SUMMARY.md": "- [Home](index.md)\n- [Figure](figure.md)\n",
    "src/index.md": HOME,
    "src/figure.md": `# Figure\n\n${chapter}`,
    "src/rebalance.toml": SCENARIO,
  };
  const darken = async () => {
    await page.getByRole("button", { name: "Change theme" }).click();
    await page.getByRole("menuitem", { name: "Navy" }).click();
  };
  await use(page, () => join(build("mdbook", files, "src/offsetlab", "mdbook build"), "book"), {
    instant: false,
    darken,
  });
});

test("MkDocs Material with instant navigation", async ({ page }) => {
  const [config, chapter] = recipe("MkDocs Material");
  const palette = [
    ["default", "Dark"],
    ["slate", "Light"],
  ].map(([scheme, name]) => ({ scheme, toggle: { icon: "material/brightness-4", name } }));
  const theme = { name: "material", font: false, features: ["navigation.instant"], palette };
  // Instant navigation works only at the address that the site was built for.
  const files = (origin) => ({
    "mkdocs.yml": `site_name: Manual\nsite_url: ${origin}/manual/\ntheme: ${JSON.stringify(theme)}\n${config}`,
    "docs/index.md": HOME,
    "docs/figure.md": `# Figure\n\n${chapter}`,
    "docs/rebalance.toml": SCENARIO,
  });
  const darken = () => page.locator("label[title=Dark]").click();
  await use(page, (origin) => join(build("mkdocs", files(origin), "docs/offsetlab", "mkdocs build"), "site"), {
    instant: true,
    darken,
  });
});

test("Docusaurus with the packed package", async ({ page }) => {
  const [install, config, chapter] = recipe("Docusaurus");
  const dependencies = {
    "@docusaurus/core": "^3",
    "@docusaurus/preset-classic": "^3",
    react: "^19",
    "react-dom": "^19",
  };
  const preset = { docs: { routeBasePath: "/" }, blog: false };
  const files = {
    "package.json": JSON.stringify({ private: true, dependencies }),
    "docusaurus.config.js": `export default { title: "Manual", url: "http://127.0.0.1", baseUrl: "/manual/",
      themeConfig: { navbar: { title: "Manual" } }, presets: [["classic", ${JSON.stringify(preset)}]], ${config} };`,
    "docs/index.md": HOME,
    "docs/figure.md": `# Figure\n\n${chapter}`,
    "static/rebalance.toml": SCENARIO,
  };
  const command = `set -e\n${install.replace("path/to", "..")}npx docusaurus build --no-minify`;
  const darken = () => page.getByRole("button", { name: /Switch between dark and light/ }).click();
  await use(page, () => join(build("docusaurus", files, undefined, command), "build"), { instant: true, darken });
});
