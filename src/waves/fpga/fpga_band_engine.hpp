#pragma once

#include "waves/band_engine.hpp"
#include "waves/fpga/board.hpp"

namespace druse::fpga {

/// The transforms and Gram-Schmidt run on the board. Blocks stay with the host, which does all else as the CPU's
/// engine.
std::unique_ptr<BandEngine> fpga_band_engine(std::shared_ptr<Board> board, Team& team);

}  // namespace druse::fpga
