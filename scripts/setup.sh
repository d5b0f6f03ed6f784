# Shared by ./druse, scripts/test, scripts/lint and bench/run, which set $root first.
# shellcheck shell=bash disable=SC2034,SC2154

program_packages=(
  g++ cmake ninja-build pkg-config libcli11-dev libeigen3-dev libfftw3-dev libfmt-dev libhwy-dev libsqlite3-dev
  libsymspg-dev libtomlplusplus-dev nlohmann-json3-dev gemmi-dev tao-pegtl-dev lammps-data
  liblapacke-dev libopenblas-pthread-dev libpugixml-dev libxc-dev libmongoc-dev libzstd-dev libboost-context-dev
  libqhull-dev libjs-chart.js libjs-three
)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev quantum-espresso-data gromacs-data procps)

uses_conda() { [[ -d $root/.env/conda-meta ]]; }

is_stale() {
  [[ ! -x $1 || -n $(find "$root"/{src,rtl,cmake,CMakeLists.txt,CMakePresets.json} -newer "$1" -print -quit) ]]
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# create_environment FILE FOLDER
create_environment() {
  local client
  client=$(conda_client) || { echo "druse: this needs micromamba, mamba or conda on the PATH" >&2; exit 2; }
  "$client" env create --yes --quiet --file "$1" --prefix "$2"
}

# Takes Debian's packages from apt. Where that cannot be done, environment.yml brings the same from conda-forge.
install_packages() {
  uses_conda && return
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get >/dev/null && { ((EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    echo "druse: installing ${missing[*]}"
    # Two at once take turns.
    flock "$root/scripts" "${as_root[@]}" apt-get update -qq
    flock "$root/scripts" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  elif conda_client >/dev/null; then
    echo "druse: apt cannot be used, so the libraries come from conda-forge, into $root/.env"
    create_environment "$root/environment.yml" "$root/.env"
  else
    echo "druse: install these with apt, or put micromamba or conda on the PATH: ${missing[*]}" >&2
    exit 2
  fi
}

build_folder() { [[ $1 == release ]] && echo "$root/build" || echo "$root/build-$1"; }

# in_environment COMMAND...: with conda's compiler and libraries, if they are what is in use.
in_environment() {
  if uses_conda; then
    PATH=$root/.env/bin:$PATH CMAKE_PREFIX_PATH=$root/.env CONDA_PREFIX=$root/.env CC=gcc CXX=g++ "$@"
  else
    "$@"
  fi
}

# configure PRESET [OPTION...]
configure() {
  local log
  log=$(in_environment cmake -S "$root" --preset "$@" 2>&1) || { echo "$log" >&2; exit 2; }
}

# The variable DRUSE_GPU, or else CUDA where there are both its toolkit and a card.
gpu_back_end() {
  if [[ -n ${DRUSE_GPU:-} ]]; then
    echo "$DRUSE_GPU"
  elif command -v nvcc >/dev/null && nvidia-smi -L &>/dev/null; then
    echo CUDA
  else
    echo OFF
  fi
}

build_fpga_simulator() {
  install_packages verilator
  build release druse_fpga_sim -DDRUSE_FPGA=ON
}

# build PRESET TARGET [CMAKE OPTION...]. Two at once take turns.
build() {
  local folder
  folder=$(build_folder "$1")
  mkdir -p "$folder"
  (
    flock 9
    if [[ ! -f $folder/build.ninja ]]; then configure "$1" "-DDRUSE_GPU=$(gpu_back_end)"; fi
    if (($# > 2)); then configure "$1" "${@:3}"; fi
    [[ -x $folder/druse ]] || echo "druse: building, which takes about five minutes on two cores"
    in_environment cmake --build "$folder" --target "$2" --parallel "$(nproc)"
  ) 9>"$folder/.lock"
}
