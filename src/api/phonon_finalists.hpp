#pragma once

#include "api/search_session.hpp"

namespace druse {

/// Computes the phonons of the last stage's best, as many as the settings ask for, and stores them in the run's folder.
/// Structures that imaginary modes lead to are ranked, and have their turn if they are among the best.
void check_finalists(const SearchSession& session);

}  // namespace druse
