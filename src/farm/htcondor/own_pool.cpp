#include <unistd.h>

#include <csignal>
#include <random>

#include "base/text.hpp"
#include "farm/htcondor/pool.hpp"
#include "farm/slurm/allocation.hpp"

namespace druse {
namespace {

/// Starts HTCondor's daemons in a private folder, and ends them and removes it when its input ends. The input has the
/// pool's password and the configuration, so that neither is on a command line or on shared storage. It also removes
/// the folders of pools that were killed outright, and the scratch of its own jobs that were.
constexpr const char* daemon_script = R"sh(master=$(command -v condor_master) || master=$2
release=$(dirname "$(dirname "$(readlink -f "$master")")")
folder=${1:-$(mktemp -d /tmp/druse-pool-XXXXXX)} && cd "$folder" || exit
exec 9<. && flock -n 9
find /tmp -maxdepth 1 -name 'druse-pool-??????' -type d -writable -mmin +5 -exec flock -n {} rm -rf {} \; 2>/dev/null
finish() {
  trap '' HUP INT TERM
  for signal in TERM QUIT; do # after the second, jobs cannot clean up
    for _ in {1..20}; do kill -$signal $daemon 2>/dev/null && sleep 0.1; signal=0; done
  done
  for link in ledger/*; do [[ -L $link ]] && "${as[@]}" rm -rf -- "$(readlink "$link")"; done
  tail -qn 3 log/MasterLog log/StartLog >&2
  cd / && rm -rf "$folder"
}
trap finish EXIT
trap exit HUP INT TERM; trap '' PIPE
mkdir log spool execute ledger && ln -s "$release" release
for libexec in libexec/condor lib/condor/libexec libexec; do [[ -d release/$libexec ]] && break; done
IFS= read -r password && (umask 077; printf %s "$password" >password)
IFS= read -r -d '' config && printf '%s\n' "LOCAL_DIR = $folder" "LIBEXEC = $folder/release/$libexec" "$config" >config
as=()
if ((EUID == 0)); then
  echo "CONDOR_IDS = 65534.65534" >>config && chown -hR 65534:65534 .
  as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi
unset CONDOR_INHERIT CONDOR_PRIVATE_INHERIT "${!_CONDOR_@}" "${!_condor_@}"
export DRUSE_SCRATCH_LEDGER=$folder/ledger
CONDOR_CONFIG=$folder/config "${as[@]}" release/sbin/condor_master -f </dev/null >&2 & daemon=$!
while kill -0 $daemon 2>/dev/null; do read -r -t 1 _; (($? == 1)) && break; done)sh";

/// Only those who know the password, or who are this user on this machine, may do anything.
constexpr const char* pool_config = R"(RELEASE_DIR = $(LOCAL_DIR)/release
LOG = $(LOCAL_DIR)/log
LOCK = $(LOG)
RUN = $(LOG)
SPOOL = $(LOCAL_DIR)/spool
EXECUTE = $(LOCAL_DIR)/execute
LOCAL_CONFIG_FILE =
LOCAL_CONFIG_DIR =
CREATE_LOCKS_ON_LOCAL_DISK = false
USE_SHARED_PORT = false
UID_DOMAIN = druse
TRUST_UID_DOMAIN = true
SEC_PASSWORD_FILE = $(LOCAL_DIR)/password
SEC_PASSWORD_DIRECTORY = $(LOG)
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD
SEC_DEFAULT_INTEGRITY = REQUIRED
SEC_DEFAULT_ENCRYPTION = REQUIRED
SEC_DEFAULT_CRYPTO_METHODS = AES
FS_LOCAL_DIR = $(LOG)
MEMBERS = condor@password, condor_pool@druse, condor@druse, $(USERNAME)@druse, root@druse
ALLOW_READ = $(MEMBERS)
ALLOW_WRITE = $(MEMBERS)
ALLOW_DAEMON = $(MEMBERS)
ALLOW_NEGOTIATOR = $(MEMBERS)
ALLOW_ADMINISTRATOR = $(MEMBERS)
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
MAIL = /bin/true
SENDMAIL = /bin/true
PREEN =
JAVA =
DOCKER =
SINGULARITY =
BASE_CGROUP =
STARTD_DETECT_GPUS =
FILETRANSFER_PLUGINS =
ENABLE_KERNEL_TUNING = false
ENABLE_URL_TRANSFERS = false
RUNBENCHMARKS = false
BENCHMARKS_JOBLIST =
MOUNT_UNDER_SCRATCH =
JOB_INHERITS_STARTER_ENVIRONMENT = true
NUM_SLOTS_TYPE_1 = 1
SLOT_TYPE_1 = 100%
SLOT_TYPE_1_PARTITIONABLE = true
UPDATE_INTERVAL = 30
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 5
SCHEDD_MIN_INTERVAL = 1
HISTORY =
)";

constexpr const char* manager_config = R"(DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD
COLLECTOR_HOST = $(IP_ADDRESS):0
COLLECTOR_ADDRESS_FILE = $(LOG)/collector_address
)";

constexpr const char* node_config = R"(DAEMON_LIST = MASTER STARTD
SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD
SEC_USE_FAMILY_SESSION = false
COLLECTOR_HOST = {collector}
NUM_CPUS = {cores}
MASTER_NAME = {node}
STARTD_NAME = {node}
{attribute} = "{node}"
STARTD_ATTRS = {attribute}
)";

constexpr double seconds_to_assemble = 90;

std::string node_script(const FarmSettings& settings) { return settings.setup_script() + daemon_script; }

class OwnPool final : public Pool {
 public:
  OwnPool(const FarmSettings& settings, const FarmHost& host)
      : master_(find_master()), allocation_(settings, host), folder_(plain_temporary_folder()), host_(host) {
    std::random_device entropy;
    for (int i = 0; i < 8; ++i) password_ += fmt::format("{:08x}", entropy());
    manager_ = start({.words = {"bash", "-c", daemon_script, "pool", folder_.path(), master_}}, manager_config);
    const std::string collector = wait_for_manager();
    for (const auto& [name, cores] : allocation_.nodes()) {
      Launch launch = step_launch(settings, allocation_.step_options({name}, 1, cores), node_script(settings));
      launch.words.insert(launch.words.end(), {"pool", "", master_});
      steps_[name] = start(
          launch, fmt::format(fmt::runtime(node_config), fmt::arg("collector", collector), fmt::arg("cores", cores),
                              fmt::arg("node", name), fmt::arg("attribute", own_node_attribute)));
    }
    for (const Stopwatch clock; nodes_.size() < steps_.size() && clock.seconds() < seconds_to_assemble; check()) {
      host_.pause(0.2 + clock.seconds() / 20);
      nodes_ = machines_in_pool(environment(), own_node_attribute);
    }
    if (nodes_.empty())
      fail("no node has joined HTCondor's pool at {}; a firewall may be in the way, so try kind = \"slurm\"",
           collector);
    host_.say(fmt::format("HTCondor runs on {} of them.", nodes_.size()));
  }

  ~OwnPool() override {
    for (const auto& [name, step] : steps_) step->input.close();
    manager_->input.close();
    const Stopwatch clock;
    for (const auto& [name, step] : steps_) {
      if (!step->wait(20 - clock.seconds())) step->send_signal(SIGKILL);
    }
    manager_->wait(20);
  }
  OwnPool(const OwnPool&) = delete;
  OwnPool& operator=(const OwnPool&) = delete;

  [[nodiscard]] const Nodes& nodes() const override { return nodes_; }
  [[nodiscard]] Path place_for_files() const override { return folder_.path(); }
  [[nodiscard]] bool is_own() const override { return true; }
  [[nodiscard]] Arguments environment() const override {
    return {"CONDOR_CONFIG=" + (folder_.path() / "config").string()};
  }

  void check() override {
    allocation_.check();
    if (since_checked_.seconds() < 1) return;
    since_checked_.restart();
    if (manager_->wait(0)) fail("HTCondor's manager has ended: {}", last_words(*manager_));
    std::erase_if(steps_, [&](const auto& entry) {
      const auto& [name, step] = entry;
      if (!step->wait(0) && allocation_.nodes().contains(name)) return false;
      step->send_signal(SIGKILL);
      allocation_.check(true);
      const std::string words = last_words(*step);
      if (steps_.size() == 1) fail("HTCondor has ended on the last node, {}: {}", name, words);
      host_.say(fmt::format("HTCondor has ended on node {}: {}", name, last_lines(words, 1)));
      nodes_.erase(name);
      return true;
    });
  }

 private:
  static std::string find_master() {
    const auto found = run_program({.words = {"bash", "-c", "PATH=$PATH:/usr/sbin type -P condor_master"}});
    if (found.exit_code != 0) fail("condor_master is not on the PATH; slurm+htcondor needs HTCondor's daemons");
    return std::string(trimmed(found.output));
  }

  static std::string last_words(const Child& child) {
    std::string said;
    child.errors.receive_some(said);
    return last_lines(said, 6);
  }

  [[nodiscard]] std::unique_ptr<Child> start(const Launch& launch, const std::string& role) const {
    auto child = std::make_unique<Child>(launch);
    child->send(fmt::format("{}\n{}{}{}\n", password_, pool_config, role, '\0'));
    return child;
  }

  /// Returns the collector's address.
  std::string wait_for_manager() {
    for (const Stopwatch clock; clock.seconds() < seconds_to_assemble; check()) {
      host_.pause(0.1);
      const std::string address = read_bytes(folder_.path() / "log/collector_address");
      if (holds(address, "\n") && std::filesystem::exists(folder_.path() / "spool/.schedd_address"))
        return std::string(before(address.substr(1), "?>"));
    }
    fail("HTCondor's manager has not started: {}", last_lines(read_bytes(folder_.path() / "log/MasterLog"), 6));
  }

  std::string master_;
  Allocation allocation_;
  ScratchFolder folder_;
  FarmHost host_;
  std::string password_;
  std::unique_ptr<Child> manager_;
  std::map<std::string, std::unique_ptr<Child>> steps_;
  Nodes nodes_;
  Stopwatch since_checked_;
};

}  // namespace

std::unique_ptr<Pool> pool_in_allocation(const FarmSettings& settings, const FarmHost& host) {
  return std::make_unique<OwnPool>(settings, host);
}

std::string describe_own_pool(const FarmSettings& settings) {
  Arguments options = step_options_in("JOB", {"NODE"}, 1, 0);
  std::ranges::replace(options, std::string("--cpus-per-task=0"), std::string("--cpus-per-task=ALL"));
  return fmt::format("# HTCondor's manager starts on this machine, and its startd on each node\n{}\n\n",
                     shell_line(step_launch(settings, options, settings.setup_script() + "condor_master ...").words));
}

}  // namespace druse
