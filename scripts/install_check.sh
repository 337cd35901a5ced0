#!/usr/bin/env bash
# Installs the last commit from git and from its package, with only Rust and a C compiler on the path, and has each
# binary run the demo from an empty folder. The runs download the default model. Needs Linux.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch/path"
for program in cc as ld ar; do ln -s "$(command -v $program)" "$scratch/path"; done
bare_path=$scratch/path:$(rustc --print sysroot)/bin
export CARGO_TARGET_DIR=$scratch/target

git clone --quiet "$repository" "$scratch/clone"
(cd "$scratch/clone" && cargo package --locked --no-verify)
mkdir "$scratch/unpacked"
tar -xzf "$CARGO_TARGET_DIR"/package/casehard-*.crate -C "$scratch/unpacked" --strip-components 1

check() { # NAME SOURCE...
  local home=$scratch/$1
  shift
  PATH=$bare_path cargo install --locked --root "$home" "$@"
  mkdir "$home/empty"
  # That is no address, so no Ollama is asked and the embedded model runs.
  (cd "$home/empty" && env PATH="$home/bin" XDG_DATA_HOME="$home/data" HF_HOME="$home/models" OLLAMA_HOST=none:// \
    casehard run -d prompted -d gated --limit 10) | tee "$home/report"
  grep -Eq 'gated +[1-6]/6 .* 0/6 ' "$home/report"
}
check from-git --git "file://$repository"
check from-package --path "$scratch/unpacked"
echo "Both installs run the demo."
