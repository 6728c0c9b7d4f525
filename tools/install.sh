# shellcheck shell=bash
# Sourced by ./dev. Each need_* function installs its tool if it is missing, outside the checkout.

CACHE="${OFFSETLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/offsetlab}"
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
BINARYEN_VERSION=121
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

# from_github FOLDER REPOSITORY TAG ARCHIVE [TAR OPTIONS]: unpacks what a tool's makers have built, or fails.
from_github() {
  say "Downloading $4"
  mkdir -p "$1"
  curl --fail --silent --show-error --location --connect-timeout 10 --output "$1/$4" \
    "https://github.com/$2/releases/download/$3/$4" && tar -xzf "$1/$4" -C "$1" "${@:5}" && rm "$1/$4"
}

host_triple() { rustc --print host-tuple; }

need_trunk() {
  need_rust
  if ! has trunk && has micromamba; then
    need trunk "trunk=$TRUNK_VERSION"
  elif ! has trunk; then
    from_github "$CACHE/cargo/bin" trunk-rs/trunk "v$TRUNK_VERSION" "trunk-$(host_triple).tar.gz" || {
      say "Building Trunk $TRUNK_VERSION instead, which takes a few minutes once"
      cargo install --locked --root "$CACHE/cargo" trunk --version "$TRUNK_VERSION"
    }
  fi
  need_wasm_bindgen
}

# It has to be the very version of the library. Trunk would download it too, but gives up where that fails.
need_wasm_bindgen() {
  local version root triple
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  root="$CACHE/wasm-bindgen-$version"
  export PATH="$root/bin:$PATH"
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version"* ]] && return
  triple=$(host_triple | sed 's/^x86_64-unknown-linux-gnu$/x86_64-unknown-linux-musl/')
  from_github "$root/bin" wasm-bindgen/wasm-bindgen "$version" "wasm-bindgen-$version-$triple.tar.gz" --strip-components=1 || {
    say "Building wasm-bindgen $version instead, which takes a few minutes once"
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --quiet --root "$root" \
      wasm-bindgen-cli --version "$version" --bin wasm-bindgen
  }
  hash -r
}

# For wasm-opt and wasm-split. It is pinned, since versions name the two halves' imports differently.
need_binaryen() {
  local root="binaryen-$BINARYEN_VERSION" system
  export PATH="$CACHE/$root/bin:$PATH" TRUNK_OFFLINE=true TRUNK_BUILD_OFFLINE=true
  [[ -x $CACHE/$root/bin/wasm-split ]] && return
  if has micromamba; then
    say "Installing Binaryen $BINARYEN_VERSION"
    conda_install "$root" "binaryen=$BINARYEN_VERSION"
  else
    system="$(uname -m)-$(uname -s | sed 's/Darwin/macos/; s/Linux/linux/')"
    from_github "$CACHE/$root" WebAssembly/binaryen "version_$BINARYEN_VERSION" \
      "binaryen-version_$BINARYEN_VERSION-$system.tar.gz" --strip-components=1
  fi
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
