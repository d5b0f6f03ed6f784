#include "waves/cpu/projectors.hpp"

#include "waves/cpu/products.hpp"

namespace druse {

template <class T>
Projectors<T>::Projectors(const PlaneWaves& waves, std::span<const ProjectorSet> sets, Team& team)
    : waves_(waves), team_(team) {
  set(sets);
}

template <class T>
void Projectors<T>::set(std::span<const ProjectorSet> sets) {
  const PlaneWaves& waves = waves_;
  const auto& bounds = waves.bounds();
  tables_.clear();
  strengths_.clear();
  for (const ProjectorSet& set : sets) {
    ProjectorTable<T>& table = tables_.emplace_back();
    table.atoms = set.shapes.rows() > 0 ? static_cast<int>(set.positions.size()) : 0;
    table.even_shapes = set.even_shapes;
    table.first_row = static_cast<int>(strengths_.size());
    table.shapes = weighted_shapes<T>(set, waves);
    table.phases.resize(2 * waves.size(), table.atoms);
    team_.for_each(table.atoms, [&](int atom) {
      auto* phases = reinterpret_cast<std::complex<T>*>(table.phases.col(atom).data());
      PhaseTable(bounds, waves.k, set.positions[atom])
          .for_each(waves.millers, 0, waves.size(),
                    [&](int wave, Complex phase) { phases[wave] = static_cast<std::complex<T>>(phase); });
      // Exactly, or the solver would blow up the rounding error in c(0), which must stay real.
      if (waves.starts_at_origin()) phases[0] = 1;
    });
    for (int atom = 0; atom < table.atoms; ++atom) {
      for (const double strength : set.strengths) strengths_.push_back(static_cast<T>(strength));
    }
  }
}

template <class T>
BlockPtr Projectors<T>::project(const LaneBlock<T>& psi) const {
  auto projections = std::make_unique<LaneBlock<T>>(static_cast<int>(strengths_.size()), psi.bands());
  projections->set_zero();
  run_projection(Projection<T>{tables_, waves_.is_real, team_, psi, *projections, false});
  return projections;
}

template <class T>
std::unique_ptr<LaneBlock<T>> Projectors<T>::times_strengths(const LaneBlock<T>& projections) const {
  auto result = std::make_unique<LaneBlock<T>>(projections.rows(), projections.bands());
  for (int row = 0; row < projections.rows(); ++row) {
    std::transform(projections.row(row), projections.row(row + 1), result->row(row),
                   [strength = strengths_[row]](T value) { return strength * value; });
  }
  return result;
}

template <class T>
void Projectors<T>::expand(const LaneBlock<T>& amplitudes, LaneBlock<T>& psi) const {
  run_projection(Projection<T>{tables_, waves_.is_real, team_, amplitudes, psi, true});
}

// With W_p(q) = sum_n psi_n(q) pull_np, the energy changes by 2 Re sum_q W_p(q) d[shape_p(q) exp(i q.r)]. So one matrix
// product gives all nine derivatives, where each would otherwise need a projection of its own.
template <class T>
std::vector<ProjectorSlopes> Projectors<T>::slopes(const LaneBlock<T>& psi, const BandMatrix& pulls) const {
  std::vector<ProjectorSlopes> all;
  for (const ProjectorTable<T>& table : tables_) {
    const int shapes = static_cast<int>(table.shapes.rows());
    all.push_back({std::vector<Vec3>(table.atoms, Vec3::Zero()), Eigen::MatrixXd::Zero(shapes, waves_.size())});
    const int batch = std::max(1, std::clamp(psi.bands(), 40, 256) / std::max(shapes, 1));
    for (int atom = 0; atom < table.atoms; atom += batch) {
      const int atoms = std::min(batch, table.atoms - atom);
      const std::array product = {Product{&psi, pulls.middleCols(table.first_row + atom * shapes, atoms * shapes)}};
      add_slopes(table, atom, *sum_of<T>(product, waves_.is_real, team_), all.back());
    }
  }
  return all;
}

template <class T>
void Projectors<T>::add_slopes(const ProjectorTable<T>& table, int first_atom, const LaneBlock<T>& pulled,
                               ProjectorSlopes& slopes) const {
  constexpr int piece = 1024;
  const int shapes = static_cast<int>(table.shapes.rows());
  const int atoms = pulled.bands() / shapes;
  const int whole_shapes = waves_.is_real ? table.even_shapes : shapes;
  Eigen::Matrix3Xd parts = Eigen::Matrix3Xd::Zero(3, atoms * (waves_.size() / piece + 1));
  team_.for_pieces(waves_.size(), piece, [&](int first, int end) {
    for (int wave = first; wave < end; ++wave) {
      const Vec3 q = waves_.vector(wave);
      const double factor = 2 * std::sqrt(waves_.multiplicity(wave));
      for (int atom = 0; atom < atoms; ++atom) {
        const Complex phase(table.phases(2 * wave, first_atom + atom), table.phases(2 * wave + 1, first_atom + atom));
        const T* pull = pulled.row(wave) + atom * shapes;
        double across = 0;
        for (int shape = 0; shape < shapes; ++shape) {
          Complex turned = phase * Complex(pull[shape], pull[shape + pulled.stride()]);
          if (shape >= whole_shapes) turned = {turned.imag(), -turned.real()};
          slopes.by_shape(shape, wave) += factor * turned.real();
          across += table.shapes(shape, wave) * turned.imag();
        }
        parts.col(first / piece * atoms + atom) -= 2 * across * q;
      }
    }
  });
  for (int part = 0; part < parts.cols(); ++part) slopes.by_position[first_atom + part % atoms] += parts.col(part);
}

template class Projectors<float>;
template class Projectors<double>;

}  // namespace druse
