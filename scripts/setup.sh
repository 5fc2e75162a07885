# shellcheck shell=bash
# The Debian 12 packages that each job needs, and the steps that the scripts share. Source it; it enters the root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packages_for() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache mold python3
      echo llvm-14-dev libz3-dev libtbb-dev libboost-graph-dev libfmt-dev libfyaml-dev libzstd-dev
      echo doctest-dev nlohmann-json3-dev libcli11-dev libopenmpi-dev libssl-dev libjq-dev
      ;;
    test)
      echo z3 openmpi-bin graphviz cmark-gfm chromium fonts-liberation
      echo zsh fish neovim groff-base curl
      # A Node.js that is not Debian's brings its own npm, and conflicts with Debian's.
      command -v npm >/dev/null || echo npm
      ;;
    package) echo git dpkg-dev file ;;
    sanitize) echo clang-19 libclang-rt-19-dev llvm-19-dev ;;
    lint) echo git clang-format-19 clang-tidy-19 shellcheck flake8 mypy eslint node-typescript ;;
  esac
}

say() {
  echo "==> $*" >&2
}

on_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages JOB...
install_packages() {
  local job package wanted=() missing=() as_root=()
  for job in "$@"; do
    for package in $(packages_for "$job"); do
      wanted+=("$package")
    done
  done
  if ! on_debian_12; then
    say "This is not Debian 12, so nothing will be installed. If a step fails, install your system's"
    say "equivalents of: ${wanted[*]}"
    return
  fi

  for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One broken source fails the update, though the packages may well come from the others.
  "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    -o DPkg::Lock::Timeout=120 "${missing[@]}"
}

# configure [CMAKE_OPTION...]. A build/ that exists keeps its generator.
configure() {
  if command -v ninja >/dev/null; then
    export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  fi
  cmake -S . -B build --log-level=WARNING "$@"
}

cores() {
  nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}

# build TARGET
build() {
  cmake --build build --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"
}

# build_sanitized TARGET. Using the newer LLVM here keeps Trawl building with both.
build_sanitized() {
  install_packages build sanitize
  CC=clang-19 CXX=clang++-19 cmake -S . -B build/sanitized -G Ninja --log-level=WARNING -DTRAWL_SANITIZE=ON \
    -DTRAWL_MPI=OFF -DTRAWL_LLVM_INCLUDE_DIR=/usr/lib/llvm-19/include
  cmake --build build/sanitized --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"
}
