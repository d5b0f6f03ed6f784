#include <dlfcn.h>

#include "base/error.hpp"
#include "formats/gromacs/trajectory.hpp"

namespace druse {
namespace {

constexpr double angstroms_in_nm = 10;

/// Debian has no package of it, so it is looked for at run time.
void* chemfiles() {
  static void* const library = dlopen("libchemfiles.so.0.10", RTLD_NOW);
  return library;
}

/// A function of its C interface. Those that return a status return 0 for success.
template <class Result, class... Arguments>
Result call_chemfiles(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(chemfiles(), name))(arguments...);
}

void require_of_chemfiles(bool has_worked) {
  if (!has_worked) fail("cannot write an .xtc frame: {}", call_chemfiles<const char*>("chfl_last_error"));
}

template <class... Arguments>
auto make_with_chemfiles(const char* name, Arguments... arguments) {
  const auto release = [](void* object) { call_chemfiles<void>("chfl_free", object); };
  std::unique_ptr<void, decltype(release)> made(call_chemfiles<void*>(name, arguments...));
  require_of_chemfiles(made != nullptr);
  return made;
}

template <class... Arguments>
void do_with_chemfiles(const char* name, Arguments... arguments) {
  require_of_chemfiles(call_chemfiles<int>(name, arguments...) == 0);
}

}  // namespace

bool can_write_xtc() { return chemfiles() != nullptr; }

std::string xtc_frame(const TrajectoryFrame& frame, double precision, const Path& scratch) {
  const auto made = make_with_chemfiles("chfl_frame");
  std::uint64_t atoms = frame.positions.size();
  do_with_chemfiles("chfl_frame_resize", made.get(), atoms);
  Vec3* positions = nullptr;
  do_with_chemfiles("chfl_frame_positions", made.get(), &positions, &atoms);
  for (std::uint64_t atom = 0; atom < atoms; ++atom) positions[atom] = angstroms_in_nm * widened(frame.positions[atom]);
  const Mat3 rows = angstroms_in_nm * frame.box.transpose();
  do_with_chemfiles("chfl_frame_set_cell", made.get(), make_with_chemfiles("chfl_cell_from_matrix", rows.data()).get());
  do_with_chemfiles("chfl_frame_set_step", made.get(), frame.step);
  for (const auto& [name, value] : {std::pair("time", frame.time), {"xtc_precision", precision}}) {
    do_with_chemfiles("chfl_frame_set_property", made.get(), name,
                      make_with_chemfiles("chfl_property_double", value).get());
  }
  do_with_chemfiles("chfl_trajectory_write",
                    make_with_chemfiles("chfl_trajectory_with_format", scratch.c_str(), 'w', "XTC").get(), made.get());
  return read_bytes(scratch);
}

}  // namespace druse
