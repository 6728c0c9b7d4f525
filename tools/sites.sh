# shellcheck shell=bash
# Sourced by ./dev. Builds three real docs sites from the recipes in docs/embedding.md, and uses the figure in each.

need_rust
if ! has mdbook && has micromamba; then
  need mdbook mdbook
elif ! has mdbook; then
  cargo install --quiet --locked --root "$CACHE/cargo" mdbook
fi
if [[ ! -x $CACHE/mkdocs/bin/mkdocs ]]; then
  say "Installing MkDocs Material"
  need python3 python python3 python3-venv
  python3 -m venv "$CACHE/mkdocs"
  "$CACHE/mkdocs/bin/pip" install --quiet 'mkdocs<2' 'mkdocs-material<10'
fi
export PATH="$CACHE/mkdocs/bin:$PATH" SITES="$CACHE/sites"
mkdir -p "$SITES"
build_site
npm pack --silent --ignore-scripts --pack-destination "$SITES" >/dev/null
say "Building and testing the docs sites; Docusaurus takes a few minutes"
npx playwright test --project sites "${@:2}"
