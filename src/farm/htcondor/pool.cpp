#include "farm/htcondor/pool.hpp"

#include <unistd.h>

#include "base/text.hpp"

namespace druse {
namespace {

class ExistingPool final : public Pool {
 public:
  ExistingPool() {
    const ProgramResult queue = run_program({.words = {"condor_q", "-totals"}});
    if (queue.exit_code != 0)
      fail("HTCondor's queue cannot be reached; run the search on an access point. {}", queue.complaint());
    nodes_ = machines_in_pool({}, "Machine");
  }

  [[nodiscard]] const Nodes& nodes() const override { return nodes_; }

 private:
  Nodes nodes_;
};

}  // namespace

Path Pool::place_for_files() const { return plain_temporary_folder(); }

std::unique_ptr<Pool> existing_pool() { return std::make_unique<ExistingPool>(); }

Nodes machines_in_pool(const Arguments& environment, const std::string& attribute) {
  const ProgramResult status = run_program(
      {.words = {"condor_status", "-constraint", "DynamicSlot =!= true", "-autoformat", attribute, "TotalSlotCpus"},
       .environment = environment});
  Nodes nodes;
  for (const auto line : split(status.output, "\n")) {
    const Words words = split(line);
    const auto cores = words.size() == 2 ? parse_number(words[1]) : std::nullopt;
    if (cores) nodes[std::string(words[0])] += static_cast<int>(*cores);
  }
  return nodes;
}

Path plain_temporary_folder() {
  const std::string folder = environment_variable("TMPDIR").value_or("/tmp");
  return shell_quoted(folder) == folder && !holds(folder, ",") ? folder : "/tmp";
}

void hand_to_htcondor(const Path& file) {
  if (geteuid() == 0 && chown(file.c_str(), nobody_id, nobody_id) != 0)
    fail("cannot give {} to HTCondor: {}", file.string(), last_system_error());
}

}  // namespace druse
