#include "engines/learned/model_document.hpp"

#include "base/matrix_bytes.hpp"

namespace nlohmann {

template <int Columns>
struct adl_serializer<Eigen::Matrix<double, Eigen::Dynamic, Columns>> {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Columns>;

  static void to_json(json& document, const Matrix& matrix) {
    document = json::array({matrix.rows(), matrix.cols(), druse::bytes_of_matrix(matrix)});
  }

  static void from_json(const json& document, Matrix& matrix) {
    matrix.resize(document.at(0).get<int>(), document.at(1).get<int>());
    druse::fill_matrix(matrix, document.at(2));
  }
};

}  // namespace nlohmann

namespace druse {

void to_json(Document& document, Element element) { document = element.number(); }
void from_json(const Document& document, Element& element) { element = Element(document.get<int>()); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Invariant::Coupling, harmonics, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Invariant, kind, l, couplings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreRepulsion, inner, outer, strengths, decay_rates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NepPair, origin, radial_cutoff, angular_cutoff, radial, angular, core, wall)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NepLayer, weights, bias, activation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NepNetwork, layers, output, linear, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NepModel, elements, invariants, pairs, networks)

Document model_document(const LearnedEngine& engine) {
  const LearnedEngine::Parts& parts = engine.parts();
  return {{"learned", parts.learned ? Document(parts.learned->model()) : Document()},
          {"least_volume", parts.least_volume},
          {"most_volume", parts.most_volume}};
}

std::shared_ptr<const Engine> model_in(const Document& document, std::shared_ptr<const Engine> given) {
  const Document& learned = document.at("learned");
  return std::make_shared<LearnedEngine>(LearnedEngine::Parts{
      std::move(given), learned.is_null() ? nullptr : std::make_shared<NepEngine>(learned.get<NepModel>()),
      document.at("least_volume"), document.at("most_volume")});
}

}  // namespace druse
