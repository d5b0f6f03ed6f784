#include "pseudo/generated.hpp"

#include <mutex>

#include "base/child.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "pseudo/upf_writer.hpp"

namespace druse {
namespace {

/// As the XDG base directory specification has it. Empty if there is no home.
Path cache_folder() {
  const Path cache = environment_variable("XDG_CACHE_HOME").value_or("");
  const Path home = environment_variable("HOME").value_or("");
  if (cache.is_absolute()) return cache / "druse";
  return home.is_absolute() ? home / ".cache/druse" : Path();
}

std::string seal_of(std::string_view name, std::string_view text) {
  return fmt::format("<!-- {} {} -->\n", name, content_hash(text));
}

}  // namespace

std::string generated_upf(const GeneratedPotential& made, const Recipe& recipe) {
  return format_upf(
      made.potential,
      fmt::format("An optimised norm-conserving Vanderbilt potential (D. R. Hamann, Phys. Rev. B 88, 085117),\n"
                  "made by version {} of Druse's generator. Recipe:\n{}",
                  generator_version, recipe.text));
}

std::string cached_upf(const Recipe& recipe, Functional functional) {
  const std::string name = fmt::format("{}-{}-{}-{}.upf", recipe.element.symbol(), name_of(functional),
                                       generator_version, content_hash(recipe.text));
  const Path folder = cache_folder();
  try {
    const std::string text = folder.empty() ? "" : read_text(folder / name);
    std::string body = text.substr(0, text.rfind("<!--"));
    if (text == body + seal_of(name, body)) return body;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is made anew
  }
  std::string text = generated_upf(generate_potential(recipe, functional), recipe);
  try {
    // Each process writes under a name of its own, and then renames.
    static std::mutex writing;
    const std::scoped_lock lock(writing);
    if (!folder.empty()) {
      make_folder(folder);
      write_text(folder / name, text + seal_of(name, text));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the cache is only a convenience
  }
  return text;
}

}  // namespace druse
