// The arithmetic units side by side, for their test.
module arithmetic #(
    parameter int WIDTH = 32
) (
    input  logic             clock,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] sum,
    output logic [WIDTH-1:0] product
);
  logic [WIDTH-1:0] early;
  float_add #(WIDTH) add (.*);
  float_multiply #(WIDTH) multiply (.product(early), .*);
  delay #(WIDTH, sizes::ADD_CYCLES - sizes::MULTIPLY_CYCLES) beside (.late(product), .*);
endmodule
