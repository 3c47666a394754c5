#!/usr/bin/env bash
# usage: scripts/build.sh [TARGET...]
# Builds build/batchtime, after installing what is missing: system packages if it can, or else a
# conda-forge environment in .env. BATCHTIME_USE_CONDA=1 chooses that one outright.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

tools=()
if [[ -d $root/.env || -n ${BATCHTIME_USE_CONDA:-} ]] || ! install_build_packages; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "Cannot install system packages here, and found no micromamba, mamba or conda." >&2
    echo "Put one of them on PATH; see docs/install.md." >&2
    exit 2
  }
  if [[ ! -x $root/.env/bin/cmake ]]; then
    echo "Creating $root/.env from environment.yml" >&2
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create -q -p "$root/.env" -f "$root/environment.yml" >&2
  fi
  tools=("$conda" run -p "$root/.env")
fi

[[ -f $root/build/build.ninja ]] || "${tools[@]}" cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING >&2
# Each compiler takes about 1 GB.
jobs=$(($(nproc) < 8 ? $(nproc) : 8))
"${tools[@]}" cmake --build "$root/build" -j "$jobs" --target "${@:-program}" </dev/null |
  sed -E '/^(ninja: no work to do|\[0\/[0-9]+\] Re-checking|$)/d' >&2
