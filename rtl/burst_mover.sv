// The memory controller: moves evenly spaced bursts over an AXI4 master port, with as many outstanding as it accepts.
//
// A burst has 16 beats, or 4 if it is short, and starts at a multiple of its length. So none crosses 4 KB.
module burst_mover #(
    parameter int BEAT = 128  // bits
) (
    input logic clock,
    input logic reset,

    // A move begins with a pulse. What is read cannot be held up; what is put is taken if `may_put`.
    input  logic                      move,
    input  logic                      is_store,
    input  logic                      is_short,
    input  logic [sizes::ADDRESS-1:0] address,
    input  logic [sizes::ADDRESS-1:0] stride,
    input  logic [              12:0] bursts,
    output logic                      is_moving,
    output logic                      gets,
    output logic [          BEAT-1:0] got,
    input  logic                      puts,
    input  logic [          BEAT-1:0] put,
    output logic                      may_put,
    output logic                      has_failed,  // since the reset, the memory has reported an error

    output logic [      31:0] araddr, awaddr,
    output logic [       7:0] arlen, awlen,
    output logic [       2:0] arsize, awsize,
    output logic [       1:0] arburst, awburst,
    output logic              arvalid, awvalid,
    input  logic              arready, awready,
    input  logic [  BEAT-1:0] rdata,
    input  logic [       1:0] rresp, bresp,
    input  logic              rlast, rvalid, bvalid,
    output logic              rready, bready,
    output logic [  BEAT-1:0] wdata,
    output logic [BEAT/8-1:0] wstrb,
    output logic              wlast, wvalid,
    input  logic              wready
);
  localparam int SIZE = $clog2(BEAT / 8);
  localparam logic [1:0] INCREMENTING = 2'b01;

  logic writes;
  logic [3:0] last_beat, beat;
  logic [sizes::ADDRESS-1:0] next_address, step;
  logic [12:0] to_ask, to_end;
  always_ff @(posedge clock) begin
    if (move) begin
      {writes, last_beat, beat} <= {is_store, is_short ? 4'd3 : 4'd15, 4'd0};
      {next_address, step, to_ask, to_end} <= {address, stride, bursts, bursts};
    end else begin
      if ((arvalid && arready) || (awvalid && awready)) {next_address, to_ask} <= {next_address + step, to_ask - 1'b1};
      if (wvalid && wready) beat <= wlast ? '0 : beat + 1'b1;
      if ((rvalid && rlast) || bvalid) to_end <= to_end - 1'b1;
    end
    {gets, got} <= {rvalid, rdata};
    if ((rvalid && rresp != 0) || (bvalid && bresp != 0)) has_failed <= 1;
    if (reset) {to_ask, to_end, gets, has_failed} <= '0;
  end
  assign is_moving = to_end != 0 || gets;

  assign araddr = {{(32 - sizes::ADDRESS - SIZE) {1'b0}}, next_address, {SIZE{1'b0}}};
  assign {arlen, arsize, arburst} = {4'b0, last_beat, SIZE[2:0], INCREMENTING};
  assign {awaddr, awlen, awsize, awburst} = {araddr, arlen, arsize, arburst};
  assign arvalid = to_ask != 0 && !writes;
  assign awvalid = to_ask != 0 && writes;
  assign {rready, bready, wstrb} = '1;
  assign wlast = beat == last_beat;

  // A spare register keeps the bus's `wready` out of the logic's own paths.
  logic has_spare;
  logic [BEAT-1:0] spare;
  assign may_put = !has_spare;
  always_ff @(posedge clock) begin
    if (!wvalid || wready) {wvalid, wdata, has_spare} <= {has_spare || puts, has_spare ? spare : put, 1'b0};
    else if (may_put) {has_spare, spare} <= {puts, put};
    if (reset) {wvalid, has_spare} <= '0;
  end
endmodule
