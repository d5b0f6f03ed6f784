# Python's module in the usual build, for scripts/test, scripts/lint and the like. They source setup.sh first.
# shellcheck shell=bash disable=SC2034,SC2154

python_packages=(python3-dev python3-venv)
venv=$root/build/venv

new_venv() { "$(command -v /usr/bin/python3 || command -v python3)" -m venv "$1"; }

# Debian's pybind11 is too old for NumPy 2, so it comes from pip with the rest.
make_venv() {
  install_packages "${python_packages[@]}"
  (
    flock 9 # two at once take turns
    [[ -x $venv/bin/pytest && -x $venv/bin/mypy ]] && exit
    new_venv "$venv"
    "$venv/bin/pip" install --quiet 'pybind11~=3.0' ase pandas pytest 'ruff~=0.14.0' 'mypy~=1.18.0'
  ) 9<"$root/scripts/python.sh"
}

# python_options INTERPRETER sets $python_options, which add the module for it to a build.
python_options() {
  make_venv
  # CMake would otherwise keep the headers of the interpreter before.
  python_options=(-U '_Python*' -DDRUSE_PYTHON=ON "-DPython_EXECUTABLE=$1"
    "-Dpybind11_DIR=$("$venv/bin/python" -m pybind11 --cmakedir)")
}

# build_module INTERPRETER leaves the package in build/python, and that on the PYTHONPATH.
build_module() {
  python_options "$1"
  build release druse_python "${python_options[@]}"
  export PYTHONPATH=$root/build/python
}
