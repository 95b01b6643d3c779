# shellcheck shell=bash
# For the checks that run the command line. FLINDERS names the binary under test: unless the caller has
# named one, it is built now, so that it is never older than the source.
source .ci/tools.sh

if [ -z "${FLINDERS:-}" ]; then
  cargo build --locked --workspace --release
  FLINDERS=$(workspace_target)/release/flinders
fi
export FLINDERS
