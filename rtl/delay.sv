// A pipeline that only carries its input along.
module delay #(
    parameter int WIDTH  = 1,
    parameter int CYCLES = 1
) (
    input  logic             clock,
    input  logic             enable,
    input  logic [WIDTH-1:0] early,
    output logic [WIDTH-1:0] late
);
  for (genvar i = 0; i < CYCLES; i++) begin : stages
    logic [WIDTH-1:0] held;
    if (i == 0) begin : first
      always_ff @(posedge clock) if (enable) held <= early;
    end else begin : later
      always_ff @(posedge clock) if (enable) held <= stages[i-1].held;
    end
  end
  assign late = stages[CYCLES-1].held;
endmodule
