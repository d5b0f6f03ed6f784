// IEEE 754 multiplication in sizes::MULTIPLY_CYCLES cycles, one a cycle. Subnormal numbers count as zero.
module float_multiply #(
    parameter int WIDTH = 32  // or 64
) (
    input  logic             clock,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] product
);
  localparam int E = WIDTH == 64 ? 11 : 8;
  localparam int F = WIDTH - E - 1;
  localparam logic [E+1:0] BIAS = 2 ** (E - 1) - 1;

  wire [E-1:0] a_exponent = a[F+:E], b_exponent = b[F+:E];
  wire has_zero = a_exponent == 0 || b_exponent == 0;
  wire has_top = &a_exponent || &b_exponent;

  logic sign, is_zero, is_infinite, is_nan;
  logic [E+1:0] exponent;
  logic [2*F+1:0] exact;  // from 1 to under 4
  always_ff @(posedge clock)
    if (enable) begin
      sign <= a[WIDTH-1] ^ b[WIDTH-1];
      exponent <= {2'b0, a_exponent} + {2'b0, b_exponent} - BIAS;
      exact <= {1'b1, a[F-1:0]} * {1'b1, b[F-1:0]};
      is_zero <= has_zero;
      is_infinite <= has_top;
      is_nan <= (has_top && has_zero) || (&a_exponent && a[F-1:0] != 0) || (&b_exponent && b[F-1:0] != 0);
    end

  wire carries = exact[2*F+1];
  wire [2*F:0] normal = carries ? exact[2*F:0] : {exact[2*F-1:0], 1'b0};
  float_round #(E, F) round (
      .exponent(exponent + {{(E + 1) {1'b0}}, carries}),
      .fraction(normal[2*F:F+1]),
      .half(normal[F]),
      .sticky(|normal[F-1:0]),
      .result(product),
      .*
  );
endmodule
