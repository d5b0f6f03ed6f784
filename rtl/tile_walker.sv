// The addresses of an array's tiles: bundle by bundle within a plane, and then plane by plane.
module tile_walker (
    input  logic                      clock,
    input  logic                      start,
    input  logic                      next,
    input  logic [              12:0] bundles,
    input  logic [sizes::ADDRESS-1:0] base,
    input  logic [sizes::ADDRESS-1:0] bundle_step,
    input  logic [sizes::ADDRESS-1:0] plane_step,
    output logic [sizes::ADDRESS-1:0] address
);
  logic [12:0] bundle;
  logic [sizes::ADDRESS-1:0] next_plane;
  wire [sizes::ADDRESS-1:0] plane = start ? base : next_plane;
  always_ff @(posedge clock)
    if (start || (next && bundle == bundles)) {bundle, address, next_plane} <= {13'd1, plane, plane + plane_step};
    else if (next) {bundle, address} <= {bundle + 1'b1, address + bundle_step};
endmodule
