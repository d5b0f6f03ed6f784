// a + w b and a - w b, in sizes::BUTTERFLY_CYCLES cycles, one a cycle. Complex numbers are {im, re}.
//
// A transform's first stage has w = 1 and leaves the multipliers free. With `scales`, they apply a potential instead:
// w holds the real numbers {u, v}, and the results are u a + v b and u a - v b.
module butterfly #(
    parameter int WIDTH = 32
) (
    input  logic               clock,
    input  logic               enable,
    input  logic               scales,
    input  logic [2*WIDTH-1:0] a,
    input  logic [2*WIDTH-1:0] b,
    input  logic [2*WIDTH-1:0] w,
    output logic [2*WIDTH-1:0] sum,
    output logic [2*WIDTH-1:0] difference
);
  localparam logic [WIDTH-1:0] SIGN = {1'b1, {(WIDTH - 1) {1'b0}}};

  logic scaled;
  delay #(1, sizes::MULTIPLY_CYCLES) mode (.early(scales), .late(scaled), .*);
  wire [2*WIDTH-1:0] i_b = {b[0+:WIDTH], b[WIDTH+:WIDTH] ^ SIGN};

  // w b = Re(w) b + Im(w) i b, so the real and the imaginary part are made alike.
  for (genvar part = 0; part < 2; part++) begin : parts
    wire [WIDTH-1:0] own_a = a[part*WIDTH+:WIDTH];
    logic [WIDTH-1:0] by_re, by_im, waiting_a, left, right;
    float_multiply #(WIDTH) times_re (.a(b[part*WIDTH+:WIDTH]), .b(w[0+:WIDTH]), .product(by_re), .*);
    float_multiply #(WIDTH) times_im (.a(scales ? own_a : i_b[part*WIDTH+:WIDTH]), .b(w[WIDTH+:WIDTH]), .product(by_im), .*);
    delay #(WIDTH, sizes::MULTIPLY_CYCLES) beside_products (.early(own_a), .late(waiting_a), .*);

    float_add #(WIDTH) turn (.a(by_re), .b(scaled ? '0 : by_im), .sum(right), .*);
    delay #(WIDTH, sizes::ADD_CYCLES) beside_turn (.early(scaled ? by_im : waiting_a), .late(left), .*);

    float_add #(WIDTH) plus (.a(left), .b(right), .sum(sum[part*WIDTH+:WIDTH]), .*);
    float_add #(WIDTH) minus (.a(left), .b(right ^ SIGN), .sum(difference[part*WIDTH+:WIDTH]), .*);
  end
endmodule
