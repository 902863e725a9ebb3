# shellcheck shell=bash disable=SC2154 # root and deps come from common.sh
# Installs the Python package as a user does, and tests it.

# install_pytwill FOLDER SOURCE [PIP_OPTION...]: into the virtual environment in FOLDER, with all that the tests need.
install_pytwill() {
  local folder=$1 source=$2 option settings=()
  install_build_packages
  install_packages libopenblas-openmp-dev python3-dev python3-venv
  require_debian_archive || true
  python3 -m venv "$folder"
  for option in ${TWILL_CMAKE_OPTIONS:-} "-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache)"; do
    settings+=("--config-settings=cmake.define.${option#-D}")
  done
  say "Installing pytwill into ${folder#"$root"/}"
  quietly "$folder/bin/pip" install "${settings[@]}" "${@:3}" "${source}[mpi,report]" pytest
}

# test_pytwill FOLDER [PYTEST_ARGUMENT...]
test_pytwill() {
  allow_any_launch
  TWILL_PROGRAM=$root/build/openmp/bin/twill \
    "$1/bin/pytest" -q -o "cache_dir=$root/build/pytest" "$root/tests/python" "${@:2}"
}
