# shellcheck shell=bash
# Sourced by ./dev. Serves the page as soon as it is built. On a first run the importer, a second wasm, follows it.

need_trunk
if [[ -f ${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/debug/offsetlab-importer.wasm ]]; then
  say "Building the page; it is served at the address below once that is done"
  exec trunk serve "${@:2}"
fi

page=.first-page.html
grep -v crates/import-worker index.html >"$page"

add_importer() {
  until [[ dist/index.html -nt $page ]]; do
    kill -0 $$ 2>/dev/null || return
    sleep 1
  done
  # Trunk starts its server, and begins to watch, only after the first build.
  sleep 2
  say "The page is ready at the address above. Building its importer now; the page reloads when that is done"
  cp index.html "$page"
}

say "Building the page for the first time, which takes a few minutes"
add_importer &
exec trunk serve "$page" --watch={src,crates,assets,"$page"} "${@:2}"
