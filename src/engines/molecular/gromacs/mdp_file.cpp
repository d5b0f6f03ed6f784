#include "engines/molecular/gromacs/mdp_file.hpp"

#include "base/line_reader.hpp"

namespace druse::molecular {
namespace {

std::string plain_key(std::string_view key) { return lowercase(without(key, "-_")); }

}  // namespace

MdpFile::MdpFile(const Path& path) : name_(path.string()) {
  const std::string text = path.empty() ? "" : read_text(path);
  LineReader reader(text, name_);
  for (int number = 1; !reader.at_end(); ++number) {
    const std::string_view line = trimmed(before(reader.line("an option"), ";"));
    if (line.empty()) continue;
    if (!holds(line, "=")) reader.fail("expected 'option = value', found '{}'; a comment starts with ;", excerpt(line));
    const std::string_view key = trimmed(before(line, "="));
    const std::string_view value = trimmed(line.substr(line.find('=') + 1));
    if (value.empty()) continue;
    const auto [place, is_new] = options_.try_emplace(plain_key(key), Option{excerpt(key), std::string(value), number});
    if (!is_new) reader.fail("{} was set on line {} already", excerpt(key), place->second.line);
  }
}

std::string MdpFile::place_of(std::string_view key) const {
  const auto found = options_.find(plain_key(key));
  if (found == options_.end()) return fmt::format("{}: {}", name_, key);
  const Option& option = found->second;
  return fmt::format("{}, line {}: {} = {}", name_, option.line, option.key, excerpt(option.value));
}

std::string_view MdpFile::text(std::string_view key) {
  asked_.emplace_back(key);
  const auto found = options_.find(plain_key(key));
  if (found == options_.end()) return {};
  found->second.is_taken = true;
  values_read_ += fmt::format("{}={}\n", key, found->second.value);
  return found->second.value;
}

std::vector<double> MdpFile::numbers(std::string_view key, std::size_t count, double least, double most) {
  std::vector<double> values;
  for (const std::string_view word : split(text(key))) {
    values.push_back(parse_number(word).value_or(least - 1));
    if (values.back() < least || values.back() > most) refuse(key, "expected a number from {:g} to {:g}", least, most);
  }
  if (values.size() != count) refuse(key, "expected {} number{}", count, count == 1 ? "" : "s");
  return values;
}

double MdpFile::number(std::string_view key, double usual, double least, double most) {
  return text(key).empty() ? usual : numbers(key, 1, least, most)[0];
}

std::int64_t MdpFile::integer(std::string_view key, std::int64_t usual, std::int64_t least, std::int64_t most) {
  const double value = number(key, static_cast<double>(usual), static_cast<double>(least), static_cast<double>(most));
  if (value != std::round(value)) refuse(key, "expected a whole number");
  return static_cast<std::int64_t>(value);
}

int MdpFile::choice(std::string_view key, std::initializer_list<std::string_view> supported) {
  const std::string value = plain_key(text(key));
  const auto* found = std::ranges::find(supported, value, plain_key);
  if (value.empty()) return 0;
  if (found == supported.end()) refuse(key, "this is not supported; Druse has {}", fmt::join(supported, ", "));
  return static_cast<int>(found - supported.begin());
}

void MdpFile::pass_over(std::string_view patterns) {
  for (const std::string_view pattern : split(patterns)) {
    const std::string start = plain_key(before(pattern, "*"));
    for (auto& [key, option] : options_)
      option.is_taken = option.is_taken || (pattern.ends_with('*') ? key.starts_with(start) : key == start);
  }
}

void MdpFile::refuse_the_rest() const {
  for (const auto& [key, option] : options_) {
    if (!option.is_taken) refuse(key, "Druse does not know this option{}", suggestion(option.key, asked_));
  }
}

}  // namespace druse::molecular
