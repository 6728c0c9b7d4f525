# shellcheck shell=bash
# Sourced by ./dev. Each need_* function installs its tool if it is missing, outside the checkout.

CACHE="${OFFSETLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/offsetlab}"
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
export PATH="$CACHE/conda/bin:$CACHE/cargo/bin:$PATH:$CACHE/extras/bin:${CARGO_HOME:-$HOME/.cargo}/bin"

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

die() {
  say "$*"
  exit 1
}

conda_install() {
  local prefix="$CACHE/$1" verb=install
  shift
  [[ -d $prefix ]] || verb=create
  micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge --override-channels "$@" >/dev/null
}

apt_install() {
  local as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# need COMMAND CONDA_PACKAGE DEBIAN_PACKAGE...
need() {
  has "$1" && return
  say "Installing $1"
  if has micromamba && [[ -n $2 ]]; then
    conda_install extras "$2"
  elif has apt-get; then
    apt_install "${@:3}"
  else
    die "Please install $1 and run this again."
  fi
}

has_wasm_target() {
  has rustc && [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null) ]]
}

need_rust() {
  has_wasm_target && return
  if has micromamba; then
    say "Installing Rust $RUST_VERSION with the wasm32 target from conda-forge"
    conda_install conda "rust=$RUST_VERSION" "rust-std-wasm32-unknown-unknown=$RUST_VERSION"
  else
    say "Installing the wasm32 target with rustup"
    has rustup || curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
    rustup target add wasm32-unknown-unknown
    rustup component add clippy rustfmt
  fi
  hash -r
}

need_trunk() {
  need_rust
  if ! has trunk && has micromamba; then
    need trunk "trunk=$TRUNK_VERSION"
  elif ! has trunk; then
    say "Building Trunk $TRUNK_VERSION"
    cargo install --quiet --locked --root "$CACHE/cargo" trunk --version "$TRUNK_VERSION"
  fi
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  export PATH="$CACHE/wasm-bindgen-$version/bin:$PATH"
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
    say "Building wasm-bindgen $version, which takes a few minutes once"
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --quiet --root "$CACHE/wasm-bindgen-$version" \
      wasm-bindgen-cli --version "$version" --bin wasm-bindgen
    hash -r
  fi
}

# Without micromamba, Trunk downloads wasm-opt itself: Debian's is too old for today's Rust.
need_wasm_opt() {
  if has micromamba; then need wasm-opt binaryen; fi
  if has wasm-opt; then export TRUNK_OFFLINE=true TRUNK_BUILD_OFFLINE=true; fi
}

need_node_packages() {
  need npm nodejs nodejs npm
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    say "Installing the JavaScript tools"
    npm ci --silent --no-audit --no-fund
  fi
}

need_chromium() {
  local name
  for name in "${CHROMIUM:-chromium}" chromium-browser google-chrome; do
    if has "$name"; then
      CHROMIUM=$(command -v "$name")
      export CHROMIUM
      return
    fi
  done
  if has apt-get; then
    need chromium "" chromium fonts-inter
    need_chromium
  else
    say "Installing Playwright's Chromium"
    npx playwright install chromium
  fi
}

need_firefox() {
  has firefox || need firefox-esr "" firefox-esr
  FIREFOX=$(command -v firefox-esr || command -v firefox)
  export FIREFOX
}
