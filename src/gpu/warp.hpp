// Part of kernel.hpp.
#pragma once

namespace druse::gpu::DRUSE_BACK_END {

/// One bit for each lane of a warp.
template <int Width>
struct Votes {
  static constexpr int words = (Width + 63) / 64;
  std::uint64_t bits[words];  // NOLINT(*-avoid-c-arrays)

  [[nodiscard]] DRUSE_DEVICE bool has(int lane) const { return ((bits[lane / 64] >> (lane % 64U)) & 1U) != 0; }

  /// Of the lanes before this one: where a lane that voted goes in a packed list.
  [[nodiscard]] DRUSE_DEVICE int before(int lane) const {
    int count = 0;
    for (int word = 0; word < words; ++word) {
      const int own = lane - 64 * word;
      if (own > 0) count += bit_count(own >= 64 ? bits[word] : bits[word] & ((std::uint64_t{1} << own) - 1));
    }
    return count;
  }

  /// The first from this lane on that voted, or Width.
  [[nodiscard]] DRUSE_DEVICE int next(int lane) const {
    for (; lane < Width; lane = lane / 64 * 64 + 64) {
      const std::uint64_t rest = bits[lane / 64] >> (lane % 64U);
      if (rest != 0) return lane + bit_count(~rest & (rest - 1));
    }
    return Width;
  }

  [[nodiscard]] DRUSE_DEVICE int count() const { return before(Width); }
};

/// Lanes that work on one item. All of them must make each call. Where the hardware's own shuffles and votes span fewer
/// lanes, a warp is a whole block, and what goes further passes through shared memory.
template <int Width>
class Warp {
 public:
  static constexpr int span = span_for(Width);
  static constexpr bool is_joined = span < Width;
  static constexpr int in_a_block = is_joined ? 1 : 128 / Width;
  static constexpr int shared_bytes = is_joined ? 4 * Width : 0;
  static_assert(Width % span == 0 && (span == 32 || span == 64) && (!is_joined || span == 32 || Width == 128));

  DRUSE_DEVICE explicit Warp(Thread& thread) : thread_(thread) {}

  [[nodiscard]] DRUSE_DEVICE int index() const { return thread_.block() * in_a_block + thread_.index() / Width; }
  [[nodiscard]] DRUSE_DEVICE int lane() const { return thread_.index() % Width; }

  /// The value of that lane. Any type goes, four bytes at a time.
  template <class T>
  DRUSE_DEVICE T shuffle(T value, int source) {
    return by_words(
        value, [&](std::uint32_t word) { return is_joined ? exchange(word, source) : thread_.shuffle(word, source); });
  }

  /// The value of the lane whose number differs in these bits, which must be the same for all lanes.
  template <class T>
  DRUSE_DEVICE T shuffle_xor(T value, int bits) {
    if (bits >= span) return shuffle(value, lane() ^ bits);
    return by_words(value, [&](std::uint32_t word) { return thread_.shuffle(word, (lane() ^ bits) % span); });
  }

  DRUSE_DEVICE Votes<Width> ballot(bool vote) {
    const std::uint64_t near = thread_.ballot(vote);
    Votes<Width> votes{};
    if constexpr (is_joined) {
      auto* const parts = static_cast<std::uint64_t*>(thread_.shared());
      if (lane() % span == 0) parts[lane() / span] = near;
      thread_.barrier();
      for (int part = 0; part < Width / span; ++part) votes.bits[part * span / 64] |= parts[part] << (part * span % 64);
      thread_.barrier();
    } else {
      votes.bits[0] = near;
    }
    return votes;
  }

  /// Over the lanes that differ only in the bits from `First` up to before `End`. Each of them gets the same bits.
  template <int First = 1, int End = Width, class T, class Join>
  DRUSE_DEVICE T reduce(T value, const Join& join) {
    static_assert(End <= Width && (First & (First - 1)) == 0 && (End & (End - 1)) == 0);
    DRUSE_UNROLL
    for (int bit = First; bit < End; bit *= 2) value = join(value, shuffle_xor(value, bit));
    return value;
  }

  template <int First = 1, int End = Width, class T>
  DRUSE_DEVICE T sum(T value) {
    return reduce<First, End>(value, [](T a, T b) { return a + b; });
  }

 private:
  template <class T, class Move>
  static DRUSE_DEVICE T by_words(T value, const Move& move) {
    static_assert(sizeof(T) % 4 == 0);
    std::uint32_t words[sizeof(T) / 4];  // NOLINT(*-avoid-c-arrays)
    __builtin_memcpy(words, &value, sizeof(T));
    DRUSE_UNROLL
    for (std::uint32_t& word : words) word = move(word);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  DRUSE_DEVICE std::uint32_t exchange(std::uint32_t word, int source) {
    auto* const words = static_cast<std::uint32_t*>(thread_.shared());
    words[lane()] = word;
    thread_.barrier();
    word = words[source];
    thread_.barrier();
    return word;
  }

  Thread& thread_;
};

}  // namespace druse::gpu::DRUSE_BACK_END
