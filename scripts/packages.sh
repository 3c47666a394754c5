# shellcheck shell=bash
# Sourced by the other scripts. Installs Debian packages that are missing.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints those of its arguments that are not installed.
missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

# Fails, having changed nothing, where there is no apt or no way to become root.
install_packages() {
  command -v apt-get >/dev/null || return 1
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && id -nG | grep -qwE 'sudo|wheel|admin'; } || return 1
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2 &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
  # Debian 12's default Boost is older than 1.81.
  local boost=libboost-dev
  if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then boost=libboost1.81-dev; fi
  install_packages g++ cmake ninja-build pkg-config python3 "$boost" libarchive-dev libcli11-dev libeigen3-dev \
    libfmt-dev libgtest-dev libisal-dev libmimalloc-dev libre2-dev libsimdjson-dev libsqlite3-dev \
    libtomlplusplus-dev libxxhash-dev libzstd-dev zstd
}
