// The last cycle of an IEEE 754 operation: rounds to the nearest, with ties to even. Subnormal results become zero.
module float_round #(
    parameter int E = 8,  // bits of the exponent
    parameter int F = 23  // and of the fraction
) (
    input  logic         clock,
    input  logic         enable,
    input  logic         sign,
    input  logic [E+1:0] exponent,  // biased, in two's complement
    input  logic [F-1:0] fraction,
    input  logic         half,      // the next bit
    input  logic         sticky,    // whether any after that is set
    input  logic         is_zero,
    input  logic         is_infinite,
    input  logic         is_nan,
    output logic [E+F:0] result
);
  localparam logic [E-1:0] TOP = '1;

  // A carry out of the fraction raises the exponent, as it should.
  wire rounds_up = half && (sticky || fraction[0]);
  wire [E+F+1:0] rounded = {exponent, fraction} + {{(E + F + 1) {1'b0}}, rounds_up};
  wire underflows = rounded[E+F+1] || rounded[E+F:F] == 0;
  wire overflows = rounded[E+F:F] >= {1'b0, TOP};

  always_ff @(posedge clock)
    if (enable) begin
      if (is_nan) result <= {1'b0, TOP, 1'b1, {(F - 1) {1'b0}}};
      else if (is_infinite || (overflows && !underflows && !is_zero)) result <= {sign, TOP, {F{1'b0}}};
      else if (is_zero || underflows) result <= {sign, {(E + F) {1'b0}}};
      else result <= {sign, rounded[E+F-1:0]};
    end
endmodule
