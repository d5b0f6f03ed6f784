#include "support.hpp"

#include <fcntl.h>
#include <hwy/targets.h>
#include <rapidcheck.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "formats/structure_file.hpp"
#include "search/generator.hpp"

namespace druse::test {

Path repository() { return DRUSE_ROOT; }
Path reference(const std::string& name) { return repository() / "tests/reference" / name; }

Path cache_home() {
  static const Scratch folder;
  return folder / "";
}

namespace {

class PrivateCache final : public testing::Environment {
  void SetUp() override { setenv("XDG_CACHE_HOME", cache_home().c_str(), 1); }  // NOLINT(concurrency-mt-unsafe)
};

const testing::Environment* const private_cache = testing::AddGlobalTestEnvironment(new PrivateCache);

}  // namespace

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "druse-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("cannot make {}", pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::file(const std::string& name, std::string_view text) const {
  write_text(folder_ / name, text);
  return folder_ / name;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void for_all(int cases, const std::function<void(Random&)>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 2027;
  parameters.maxSuccess = cases;
  parameters.disableShrinking = true;  // a smaller seed is no simpler a case
  const auto result = rc::detail::checkTestable(
      [&] {
        const auto seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Random random(seed);
        property(random);
        RC_ASSERT(!::testing::Test::HasFailure());
      },
      rc::detail::TestMetadata{}, parameters);
  if (!result.is<rc::detail::SuccessResult>()) {
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    ADD_FAILURE() << message.str();
  }
}

void on_every_simd_target(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Element element(std::string_view symbol) { return Composition::parse(symbol).elements().at(0); }

Structure structure_in(const std::string& file_name, std::string_view text) {
  return read_structures(Scratch().file(file_name, text)).at(0);
}

Structure rock_salt(double edge) {
  Structure salt;
  salt.lattice = edge / 2 * (Mat3::Ones() - Mat3::Identity());
  salt.add(element("Na"), Vec3::Zero());
  salt.add(element("Cl"), Vec3::Constant(0.5));
  return salt;
}

Structure diamond(std::string_view symbol, double edge) {
  return {rock_salt(edge).lattice, {element(symbol), element(symbol)}, {Vec3::Zero(), Vec3::Constant(0.25)}, {}};
}

Structure rutile() {
  constexpr double u = 0.305;
  Structure crystal;
  crystal.lattice = Vec3(4.594, 4.594, 2.959).asDiagonal();
  for (const Vec3& position : {Vec3(0, 0, 0), Vec3(0.5, 0.5, 0.5)}) crystal.add(element("Ti"), position);
  for (const double x : {u, -u}) {
    crystal.add(element("O"), {x, x, 0});
    crystal.add(element("O"), {0.5 + x, 0.5 - x, 0.5});
  }
  return crystal;
}

Structure repeated(const Structure& structure, int a, int b, int c) {
  return supercell(structure, IntVec3(a, b, c).asDiagonal());
}

Structure jiggled(Structure structure, double amplitude, Random& random) {
  const Mat3 inverse = structure.lattice.inverse();
  for (Vec3& position : structure.fractional) position += amplitude * inverse * random.normal_vector();
  return structure;
}

SymmetricStructure random_crystal(const std::string& formula, int group, Random& random) {
  const Composition composition = Composition::parse(formula);
  const PrimitiveGroup& primitive = PrimitiveGroup::get(group);
  const auto structure =
      random_structure(composition, primitive, PackingSettings().estimate(composition, 0), random, 5000);
  if (!structure) fail("{} does not fit in group {}", formula, group);
  return {*structure, Symmetry(*structure, primitive.operations, 1e-6)};
}

Structure disguised(const Structure& structure, Random& random) {
  IntMat3 change = (random.chance(0.5) ? 1 : -1) * IntMat3::Identity();
  for (int i = 0; i < 5; ++i) change.col(i % 3) += (random.below(5) - 2) * change.col((i + 1 + random.below(2)) % 3);
  Structure changed = supercell(structure, change);
  changed.lattice = Eigen::AngleAxisd(random.uniform(0, 3), random.normal_vector().normalized()) * changed.lattice;
  const Vec3 origin = 3 * random.normal_vector();
  for (Vec3& position : changed.fractional) position += origin;
  return changed;
}

double largest_difference(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, (a[i] - b.at(i)).cwiseAbs().maxCoeff());
  return largest;
}

std::unique_ptr<Engine> engine_from(const std::string& description, const std::string& formula,
                                    const Structure* structure) {
  const Scratch scratch;
  const bool is_text = description.find('=') != std::string::npos;
  const std::string name = is_text ? scratch.file("engine.toml", "[engine]\n" + description) : description;
  return load_last_engine(Table(name, "--engine"), {Composition::parse(formula), 0, structure}).prototype->clone();
}

Document Finished::json() const {
  if (exit_code != 0) fail("exit code {}: {}", exit_code, errors);
  return Document::parse(output);
}

Process::Process(const Scratch& folder, const std::vector<std::string>& arguments, std::size_t largest_file) {
  std::vector<std::string> words = {DRUSE_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const std::array paths = {folder / "", streams_.file("output", ""), streams_.file("errors", "")};
  id_ = fork();
  if (id_ != 0) return;
  const rlimit limit{largest_file, largest_file};
  if (largest_file > 0) setrlimit(RLIMIT_FSIZE, &limit);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(open(paths[stream].c_str(), O_WRONLY), stream);
  if (chdir(paths[0].c_str()) == 0) execv(pointers[0], pointers.data());
  _exit(127);
}

Process::~Process() {
  if (id_ <= 0) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(int signal) const { kill(id_, signal); }

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(streams_ / "output"),
          read_text(streams_ / "errors")};
}

}  // namespace druse::test
