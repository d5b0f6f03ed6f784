#pragma once

#include <deque>

#include "arrays.hpp"
#include "engines/catalogue.hpp"

namespace druse::python {

/// The keyword arguments of a call. It lives in Python, so the calculators in it outlive the engines that call them.
class Keywords {
 public:
  /// Takes a druse._guests.Guest, and returns the name by which a setting may refer to it.
  std::string add_guest(const py::object& guest);
  [[nodiscard]] bool has_guests() const { return !guests_.empty(); }

  void set(const std::string& json) { table_ = Table(Document::parse(json), ""); }
  void assign_to(const Settings& settings) const { settings.assign(table_); }

 private:
  Table table_;
  std::vector<py::object> owned_;
  std::deque<GuestEngine> guests_;
};

}  // namespace druse::python
