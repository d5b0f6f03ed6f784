# Installs what `services` and the tests beside it need. scripts/setup.sh is to be sourced first.
# shellcheck shell=bash disable=SC2154

export CONDOR_ROOT=${CONDOR_ROOT:-/usr/local/lib/condor-root}
cluster_environment=$root/build-cluster
export MONGOD=$cluster_environment/bin/mongod

# Debian 12 has no HTCondor, and conda-forge has only its clients. So Debian 13's is unpacked with its own C library.
install_htcondor() {
  local mirror program libraries=$CONDOR_ROOT/usr/lib/x86_64-linux-gnu
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sort -u | sed -n 1p)
  [[ -x $CONDOR_ROOT/usr/sbin/condor_master ]] ||
    mmdebstrap --quiet --variant=extract --include=condor,base-files trixie "$CONDOR_ROOT" "$mirror"
  for program in "$CONDOR_ROOT"/usr/{bin/condor_,sbin/condor_,libexec/condor/}*; do
    if [[ ! -L $program ]] && patchelf --print-interpreter "$program" &>/dev/null; then
      patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
      patchelf --force-rpath --set-rpath "$libraries:$CONDOR_ROOT/usr/lib:$CONDOR_ROOT/usr/lib/condor" "$program"
    fi
  done
  mkdir "$CONDOR_ROOT/path"
  ln -s "$CONDOR_ROOT"/usr/{bin,sbin}/condor_* "$CONDOR_ROOT/path/"
}

install_services() {
  ((EUID == 0)) || { echo "druse: the services need root, for a network and processes of their own" >&2; exit 2; }
  install_packages slurmctld slurmd slurm-client munge libpmix-dev mmdebstrap patchelf iproute2 procps lammps quantum-espresso
  [[ -d $CONDOR_ROOT/path ]] || install_htcondor
  [[ -x $MONGOD ]] || create_environment "$root/tests/cluster/environment.yml" "$cluster_environment"
}
