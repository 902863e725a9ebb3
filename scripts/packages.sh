# shellcheck shell=bash
# Installs the Debian packages that are missing.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_be_root() { ((EUID == 0)) || command -v sudo >/dev/null; }

has_package() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

apt_install() {
  can_be_root && quietly as_root apt-get update &&
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# install_packages PACKAGE...
install_packages() {
  [[ -z ${TWILL_SKIP_PACKAGES:-} ]] || return 0
  local package missing=()
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  local otherwise="If you have them from elsewhere, set TWILL_SKIP_PACKAGES=1."
  command -v apt-get >/dev/null || die "install your system's equivalents of: ${missing[*]}"$'\n'"$otherwise"
  say "Installing ${missing[*]}"
  apt_install "${missing[@]}" ||
    die "packages are missing. As root, run: apt-get install ${missing[*]}"$'\n'"$otherwise"
}

install_build_packages() {
  local packages=(g++ gfortran pkgconf cmake ninja-build ccache libcli11-dev nlohmann-json3-dev libboost-dev libgtest-dev libgmock-dev
    libhmat-oss-dev libfftw3-dev)
  # Debian's ScaLAPACK and hypre work only with Debian's Open MPI, so a user's own MPI gets none of them.
  if ! command -v mpicxx >/dev/null || [[ $(realpath "$(command -v mpicxx)") == /usr/bin/opal_wrapper ]]; then
    packages+=(libopenmpi-dev openmpi-bin libscalapack-openmpi-dev libhypre-dev)
  fi
  install_packages "${packages[@]}"
}

# A new container has no package lists, and the archive's address comes from them.
require_debian_archive() {
  [[ -n $(debian_archive REPO_URI) ]] || { [[ -z ${TWILL_SKIP_PACKAGES:-} ]] && can_be_root && quietly as_root apt-get update; } || true
  [[ -n $(debian_archive REPO_URI) ]]
}

# provide_report_python: sets report_python to a Python that has pandas and matplotlib, the user's or else Debian's.
# shellcheck disable=SC2034
provide_report_python() {
  report_python=$(command -v python3) && "$report_python" -c 'import pandas, matplotlib' 2>/dev/null && return
  install_packages python3-pandas python3-matplotlib
  report_python=/usr/bin/python3
}
