// IEEE 754 addition in sizes::ADD_CYCLES cycles, one a cycle. Subnormal numbers count as zero.
module float_add #(
    parameter int WIDTH = 32  // or 64
) (
    input  logic             clock,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] sum
);
  localparam int E = WIDTH == 64 ? 11 : 8;
  localparam int F = WIDTH - E - 1;
  localparam int N = F + 5;  // a carry, the significand, and three bits to round by
  localparam int SHIFT = $clog2(N);
  localparam int FARTHEST = F + 4;

  // 1. Order by magnitude.
  wire swaps = a[WIDTH-2:0] < b[WIDTH-2:0];
  wire [WIDTH-1:0] greater = swaps ? b : a, lesser = swaps ? a : b;
  wire [E-1:0] gap = greater[F+:E] - lesser[F+:E];
  wire is_opposed = greater[WIDTH-1] != lesser[WIDTH-1];
  wire has_nan = &greater[F+:E] && (greater[F-1:0] != 0 || (is_opposed && &lesser[F+:E]));
  logic [F:0] major, minor;
  logic [SHIFT-1:0] offset;
  logic subtracts;
  always_ff @(posedge clock)
    if (enable) begin
      major <= greater[F+:E] == 0 ? '0 : {1'b1, greater[F-1:0]};
      minor <= lesser[F+:E] == 0 ? '0 : {1'b1, lesser[F-1:0]};
      offset <= gap > FARTHEST[E-1:0] ? FARTHEST[SHIFT-1:0] : gap[SHIFT-1:0];
      subtracts <= is_opposed;
    end

  // 2. Align and add. What is shifted out sticks in the last bit.
  wire [2*F+4:0] shifted = {minor, {FARTHEST{1'b0}}} >> offset;
  wire [N-1:0] aligned = {1'b0, shifted[2*F+4:F+2], |shifted[F+1:0]};
  logic [N-1:0] total;
  always_ff @(posedge clock) if (enable) total <= {1'b0, major, 3'b0} + (subtracts ? -aligned : aligned);

  // 3. Normalise, by halves.
  logic [N-1:0] raised, normal;
  logic [SHIFT-1:0] zeros, lost;
  always_comb begin
    raised = total;
    for (int k = SHIFT - 1; k >= 0; k--) begin
      zeros[k] = (raised >> (N - 2 ** k)) == 0;
      if (zeros[k]) raised = raised << 2 ** k;
    end
  end
  always_ff @(posedge clock) if (enable) {normal, lost} <= {raised, zeros};

  // 4. Round. A sum of zero is negative only if both terms are.
  logic sign, was_opposed, is_nan;
  logic [E-1:0] exponent;
  delay #(E + 3, 3) beside (
      .early({greater[WIDTH-1], is_opposed, has_nan, greater[F+:E]}),
      .late ({sign, was_opposed, is_nan, exponent}),
      .*
  );
  wire is_zero = !normal[N-1];
  float_round #(E, F) round (
      .sign(sign && !(is_zero && was_opposed)),
      .exponent({2'b0, exponent} + 1'b1 - {{(E + 2 - SHIFT) {1'b0}}, lost}),
      .fraction(normal[N-2:4]),
      .half(normal[3]),
      .sticky(|normal[2:0]),
      .is_infinite(&exponent),
      .result(sum),
      .*
  );
endmodule
