#include "ase_engine.hpp"

#include "base/text.hpp"

namespace druse::python {
namespace {

class AseEngine final : public Engine {
 public:
  AseEngine(py::handle guest, bool is_cheap) : guest_(guest), is_cheap_(is_cheap) {}

  const Evaluation& evaluate(const Structure& structure, const Request& /*request*/) override {
    if (host_.report) host_.report("the calculator is running");
    const py::gil_scoped_acquire gil;
    const auto arrays = guest_.attr("evaluate")(arrays_of(structure)).cast<EvaluationArrays>();
    return result_ = evaluation_in(arrays, structure.size());
  }

  void reset() override {}
  void attach(const Host& host) override { host_ = host; }
  [[nodiscard]] std::unique_ptr<Engine> clone() const override {
    return std::make_unique<AseEngine>(guest_, is_cheap_);
  }
  [[nodiscard]] bool is_cheap() const override { return is_cheap_; }

  /// Loose enough for a model in single precision, or for DFT.
  [[nodiscard]] Resolution resolution() const override {
    return is_cheap_ ? Resolution{0.005, 0.02, 5e-4, 3e-4} : Resolution{0.02, 0.2, 0.01, 0.005};
  }
  void check(const Composition& /*composition*/) const override {}

 private:
  py::handle guest_;
  bool is_cheap_;
  Host host_;
  Evaluation result_;
};

}  // namespace

LoadedEngine load_ase_engine(py::handle guest, const Purpose& purpose) {
  const py::gil_scoped_acquire gil;
  const py::object engine = guest.attr("engine");
  const bool is_cheap = engine.attr("cheap").cast<bool>();
  const int keep = engine.attr("keep").cast<int>();
  const auto name = guest.attr("name").cast<std::string>();
  Document identity = {{"kind", "ase"}, {"name", name}, {"cheap", is_cheap}, {"keep", keep}};
  // Only a search is ever resumed.
  if (purpose.structure == nullptr) {
    std::vector<int> numbers;
    for (const Element element : purpose.composition.elements()) numbers.push_back(element.number());
    identity["model"] = content_hash(guest.attr("signature")(numbers).cast<std::string>());
  }
  return {.prototype = std::make_shared<AseEngine>(guest, is_cheap),
          .name = fmt::format("ASE calculator ({})", name),
          .identity = identity,
          .keep = keep,
          .needs = {.uses_cores = false}};
}

}  // namespace druse::python
