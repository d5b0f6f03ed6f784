#include "engines/learned/nep_engine.hpp"

#include <algorithm>
#include <utility>

namespace druse {
namespace {

constexpr int least_centres_in_piece = 16;
constexpr int most_pieces = 32;

}  // namespace

NepEngine::NepEngine(std::shared_ptr<const NepTables> tables)
    : ForceField(tables->model.elements), tables_(std::move(tables)), reach_(tables_->model.reach()) {}

void NepEngine::attach(const Host& host) {
  if (host.threads != team_->size()) team_ = std::make_unique<Team>(std::min(host.threads, most_pieces));
}

void NepEngine::add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) {
  list_.update(structure, reach_, request.symmetry);
  const auto types = types_in(list_);
  // A float holds an atom's index exactly only up to 2^24.
  result.is_rough = request.force_tolerance > 0 && structure.size() < (1 << 24);
  const auto centres = std::ssize(list_.all_rows()) / list_.species_count();
  const int pieces = std::clamp(static_cast<int>(centres) / least_centres_in_piece, 1, most_pieces);
  grow(pieces_, pieces);
  team_->for_each(pieces, [&](int i) {
    Piece& piece = pieces_[i];
    ForceSums& own = i == 0 ? sums : piece.sums;
    if (i > 0) own.clear(structure.size());
    for (int species = 0; species < list_.species_count(); ++species) {
      const auto count = std::ssize(list_.rows(species, 0));
      for (auto index = count * i / pieces; index < count * (i + 1) / pieces; ++index) {
        const NepCentre centre{*tables_, list_, types, species, static_cast<int>(index)};
        result.is_rough ? add_centre(centre, piece.in_single, own) : add_centre(centre, piece.in_double, own);
      }
    }
  });
  for (int i = 1; i < pieces; ++i) sums.add(pieces_[i].sums);
}

}  // namespace druse
