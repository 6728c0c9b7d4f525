// Shows docs/fidelity.md, which keeps to headings, paragraphs, lists, tables and inline code.

/** @param {string} tag @param {(Node | string)[]} children */
function element(tag, children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string} tag @param {string} text */
const inline = (tag, text) =>
  element(
    tag,
    text.split("`").map((part, index) => (index % 2 ? element("code", [part]) : part)),
  );

/** @param {string} text */
function block(text) {
  const heading = /^(#+) (.*)/.exec(text);
  if (heading) return inline(`h${heading[1].length}`, heading[2]);
  if (text.startsWith("- "))
    return element(
      "ul",
      text
        .slice(2)
        .split("\n- ")
        .map((item) => inline("li", item)),
    );
  if (!text.startsWith("|")) return inline("p", text);
  const [head, , ...rows] = text.split("\n").map((line) => line.split("|").slice(1, -1));
  const row = (/** @type {string} */ tag, /** @type {string[]} */ cells) =>
    element(
      "tr",
      cells.map((cell) => inline(tag, cell)),
    );
  return element("table", [row("th", head), ...rows.map((cells) => row("td", cells))]);
}

const source = await (await fetch("fidelity.md")).text();
document.querySelector("main")?.replaceChildren(
  ...source
    .trim()
    .split(/\r?\n\r?\n/)
    .map(block),
);

export {};
