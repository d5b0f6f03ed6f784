// density + the sum over both lanes of weight |psi|^2, in sizes::DENSITY_CYCLES cycles, one a cycle.
module density_unit #(
    parameter int WIDTH = 32
) (
    input  logic               clock,
    input  logic               enable,
    input  logic [2*WIDTH-1:0] weights,
    input  logic [4*WIDTH-1:0] psi,
    input  logic [  WIDTH-1:0] density,
    output logic [  WIDTH-1:0] updated
);
  logic [2*WIDTH-1:0] shares;
  for (genvar lane = 0; lane < sizes::LANES; lane++) begin : lanes
    wire [WIDTH-1:0] re = psi[2*lane*WIDTH+:WIDTH], im = psi[(2*lane+1)*WIDTH+:WIDTH];
    logic [WIDTH-1:0] re_squared, im_squared, norm;
    float_multiply #(WIDTH) square_re (.a(re), .b(re), .product(re_squared), .*);
    float_multiply #(WIDTH) square_im (.a(im), .b(im), .product(im_squared), .*);
    float_add #(WIDTH) add_squares (.a(re_squared), .b(im_squared), .sum(norm), .*);
    float_multiply #(WIDTH) weigh (.a(norm), .b(weights[lane*WIDTH+:WIDTH]), .product(shares[lane*WIDTH+:WIDTH]), .*);
  end

  logic [WIDTH-1:0] gain, waiting;
  float_add #(WIDTH) add_lanes (.a(shares[0+:WIDTH]), .b(shares[WIDTH+:WIDTH]), .sum(gain), .*);
  delay #(WIDTH, sizes::DENSITY_CYCLES - sizes::ADD_CYCLES) beside (.early(density), .late(waiting), .*);
  float_add #(WIDTH) accumulate (.a(waiting), .b(gain), .sum(updated), .*);
endmodule
