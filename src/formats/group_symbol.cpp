#include "formats/group_symbol.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <gemmi/symmetry.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

std::vector<Operation> to_operations(const gemmi::GroupOps& group) {
  std::vector<Operation> operations;
  for (const gemmi::Op& op : group) {
    Operation& operation = operations.emplace_back();
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) operation.rotation(i, j) = op.rot[i][j] / gemmi::Op::DEN;
      operation.translation[i] = static_cast<double>(op.tran[i]) / gemmi::Op::DEN;
    }
  }
  return operations;
}

std::string squeezed(std::string_view symbol) { return lowercase(without(symbol, " \t\n_")); }

/// "P 1 21/n 1" is also "P 21/n", and "F m -3 m" was once "F m 3 m".
bool is_name_of(const gemmi::SpaceGroup& group, const std::string& name) {
  if (squeezed(group.hm) == name) return true;
  if (group.number >= 200)
    return without(squeezed(group.hm), "-") == name && squeezed(group.hm).find("-4") == std::string::npos;
  if (group.number < 3 || group.number > 15) return false;
  std::string short_name;
  for (const auto part : split(group.hm)) short_name += part == "1" ? "" : part;
  return squeezed(short_name) == name;
}

/// A full symbol without the axes that its planes imply: "p42/m21/n2/m" is "p42/mnm", and "f41/d-32/m" is "fd-3m".
std::string shortened(std::string name) {
  const std::size_t first_slash = name.find('/');
  if (first_slash == std::string::npos || first_slash < 2) return name;
  const bool is_cubic = name.find('3', first_slash) != std::string::npos;
  const bool keeps_main_axis = !is_cubic && (name[1] == '4' || name[1] == '6');
  if (is_cubic) name.erase(1, first_slash);
  for (const std::string_view axis : {"21/", "2/"}) {
    for (std::size_t at = 0; (at = name.find(axis, keeps_main_axis ? first_slash + 1 : 1)) != std::string::npos;)
      name.erase(at, axis.size());
  }
  return name;
}

std::vector<NamedSetting> settings_with(const std::function<bool(const gemmi::SpaceGroup&)>& is_meant) {
  std::vector<NamedSetting> settings;
  for (const gemmi::SpaceGroup& group : gemmi::spacegroup_tables::main) {
    if (is_meant(group)) settings.push_back({group.xhm(), group.number, group.ext, to_operations(group.operations())});
  }
  return settings;
}

std::vector<NamedSetting> settings_without_suffix(const std::string& name) {
  if (const auto number = parse_integer(name)) {
    // The standard setting, or for a monoclinic group any, since its cell shows the unique axis.
    return settings_with([&](const gemmi::SpaceGroup& group) {
      return group.number == *number &&
             (group.number <= 15 ||
              std::string_view(group.hm) == gemmi::get_spacegroup_reference_setting(group.number).hm);
    });
  }
  for (const std::string& spelling : {name, shortened(name)}) {
    const auto* renamed = gemmi::find_spacegroup_by_name(spelling);  // it knows the newer names, with an e glide
    auto settings = settings_with([&](const gemmi::SpaceGroup& group) {
      return is_name_of(group, spelling) || (renamed != nullptr && std::string_view(group.hm) == renamed->hm);
    });
    if (!settings.empty()) return settings;
  }
  return {};
}

}  // namespace

std::vector<NamedSetting> settings_named(std::string_view symbol) {
  std::string name = squeezed(symbol.substr(0, 100));
  char choice = 0;
  if (const auto remark = name.find("(originchoice"); remark != std::string::npos) name.replace(remark, 13, ":");
  name = without(name, "()");
  const std::string core(before(name, ":"));
  if (core.size() + 1 < name.size()) choice = name[core.size() + 1];
  name = core;
  // ICSD ends symbols in S or Z for the two origins, and in H or R for the axes.
  while (name.size() > 2 && std::string_view("szhr").find(name.back()) != std::string_view::npos) {
    choice = name.back();
    name.pop_back();
  }
  if (name.starts_with('h')) name[0] = 'r';
  if (choice == 's' || choice == 'z') choice = choice == 's' ? '1' : '2';
  choice = static_cast<char>(std::toupper(static_cast<unsigned char>(choice)));
  auto settings = settings_without_suffix(name);
  if (std::ranges::find(settings, choice, &NamedSetting::choice) != settings.end() && choice != 0) {
    std::erase_if(settings, [&](const NamedSetting& setting) { return setting.choice != choice; });
  }
  return settings;
}

std::vector<Operation> operations_of_hall_symbol(const std::string& symbol) {
  try {
    std::string spaced = symbol;
    std::ranges::replace(spaced, '_', ' ');
    return to_operations(gemmi::symops_from_hall(spaced.c_str()));
  } catch (const std::exception&) {
    fail("'{}' is not a Hall symbol", excerpt(symbol));
  }
}

std::string symbol_of_hall_symbol(const std::string& symbol) {
  const gemmi::SpaceGroup* group = gemmi::find_spacegroup_by_ops(gemmi::symops_from_hall(symbol.c_str()));
  if (group == nullptr) fail("no Hermann-Mauguin symbol is known for '{}'", symbol);
  return group->ext != 0 ? fmt::format("{} :{}", group->hm, group->ext) : group->hm;
}

}  // namespace druse
