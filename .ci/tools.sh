# shellcheck shell=bash
# Shared by the checks, which source it from the repository's root. One that runs the command line sources common.sh.

# Other people's models, tracks and recordings, which keep their own licences and stay outside.
export SHARED="${SHARED:-$PWD/../shared}"
# Tools that the checks install and keep.
export TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/flinders-ci"
# Builds outside the workspace. Each checkout has its own: cargo goes by files' times, and would take another's as fresh.
BUILDS="${FLINDERS_BUILDS:-$TOOLS/builds/$(pwd -P | cksum | cut -d' ' -f1)}"
export BUILDS
# The status of a check that could not run at all, as Automake's and Meson's tests have it.
NOT_RUN=77

# Says that part of a check was left out, now and again at the end of .ci/run.
not_run() {
  echo "not run: $*" | tee -a "${NOT_RUN_LIST:-/dev/null}" >&2
}

# Whether the outside data is here. If not, the part that is named is reported as not run.
has_shared() {
  [ -f "$SHARED/models/expected.tsv" ] && return
  not_run "$*, for lack of the outside data"
  return 1
}

# Ends a check that can do nothing without the outside data.
require_shared() {
  has_shared "$0" || exit $NOT_RUN
}

# For a crate outside the workspace. All share one folder, and so their macros and build scripts, and clippy lints
# each as it is built, where `cargo clippy` would go over every dependency again.
lint_while_building() {
  export CARGO_TARGET_DIR="$BUILDS/hosts" CLIPPY_ARGS=-Dwarnings
  export RUSTC_WORKSPACE_WRAPPER="${RUSTC:+$(dirname "$RUSTC")/}clippy-driver"
}

# Where cargo builds the workspace, which the user's settings may have moved.
workspace_target() {
  cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'
}

# For installing, as two checks may run at once.
one_at_a_time() {
  mkdir -p "$TOOLS"
  flock --close "$TOOLS" "$@"
}

# Installs those of the named Debian packages that are missing.
require_packages() {
  local package missing=() root=()
  command -v apt-get >/dev/null || {
    echo "note: this is not Debian, so install these yourself: $*" >&2
    return 0
  }
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || root=(sudo)
  one_at_a_time "${root[@]}" apt-get -o DPkg::Lock::Timeout=600 update -qq
  one_at_a_time "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Points cargo at a compiler that has the wasm32 and aarch64 standard libraries: the one at hand if
# rustup added both, else conda-forge's.
use_cross_toolchain() {
  local sysroot prefix="$TOOLS/rust-1.94"
  sysroot=$(rustc --print sysroot)
  if [ -d "$sysroot/lib/rustlib/wasm32-unknown-unknown" ] && [ -d "$sysroot/lib/rustlib/aarch64-unknown-linux-gnu" ]; then
    return
  fi
  one_at_a_time true
  [ -x "$prefix/bin/rustc" ] || one_at_a_time micromamba create -q -y -p "$prefix" -c conda-forge rust=1.94.0 \
    rust-std-wasm32-unknown-unknown=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0
  export RUSTC="$prefix/bin/rustc" RUSTDOC="$prefix/bin/rustdoc"
}
