# shellcheck shell=bash
# Installs what is missing, and touches nothing otherwise.

BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config libclang-19-dev libisl-dev libgmp-dev libinih-dev libjansson-dev)
TEST_PACKAGES=(
  libcriterion-dev clang-19 libomp-19-dev libclang-rt-19-dev clang-format-19 clang-tidy-19 shellcheck
  make cmake autoconf g++ gfortran chromium dpkg-dev ccache python3-venv graphviz gdb groff-base libopenmpi-dev openmpi-bin
  mpich libmpich-dev iproute2
  'libhalide*-dev' python3-ffcx # foreign kernels; the second brings NumPy and libpython
)
VENV=$BUILD/venv

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev: no apt here; going on as if these were installed: $*" >&2
    return
  fi
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_python_tools() {
  cmp -s scripts/requirements.txt "$VENV/requirements.txt" && return
  echo "Installing the Python tools in $VENV"
  python3 -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --requirement scripts/requirements.txt
  cp scripts/requirements.txt "$VENV/" # last, so that an interrupted installation is redone
}

install_build_tools() {
  install_packages "${BUILD_PACKAGES[@]}"
}

install_test_tools() {
  install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  install_python_tools
}
