#pragma once

#include "base/settings.hpp"

namespace druse {

/// Calls visit(setting) for each that differs from its default, in a struct that declares its keys.
template <class Keys, class Visit>
void for_each_changed_setting(Keys keys, const Visit& visit) {
  Keys usual;
  Settings given;
  Settings defaults;
  keys.declare(given);
  usual.declare(defaults);
  for (std::size_t i = 0; i < given.all().size(); ++i) {
    if (given.all()[i].value() != defaults.all()[i].value()) visit(given.all()[i]);
  }
}

}  // namespace druse
