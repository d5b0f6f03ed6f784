// One configuration of the FPGA: the command's registers, one of the two logics, and the port to its memory.
module druse_chip #(
    parameter int LOGIC = 0,  // 0 for the FFT, 1 for Gram-Schmidt
    parameter int WIDTH = 32  // of a float; or 64
) (
    input logic clock,
    input logic reset,  // synchronous and active high; it must reset the bus too

    // While it is not busy, the host sets the command's words, and then pulses `start`.
    input  logic        sets_word,
    input  logic [ 4:0] word_index,
    input  logic [31:0] word,
    input  logic        start,
    output logic        busy,
    output logic        is_computing,
    output logic        has_failed,

    // The AXI4 master. Its IDs are zero, and all that is left out has its default.
    output logic [       31:0] araddr, awaddr,
    output logic [        7:0] arlen, awlen,
    output logic [        2:0] arsize, awsize,
    output logic [        1:0] arburst, awburst,
    output logic [        2:0] arprot, awprot,
    output logic [        3:0] arcache, awcache,
    output logic               arvalid, awvalid,
    input  logic               arready, awready,
    input  logic [4*WIDTH-1:0] rdata,
    input  logic [        1:0] rresp, bresp,
    input  logic               rlast, rvalid, bvalid,
    output logic               rready, bready,
    output logic [4*WIDTH-1:0] wdata,
    output logic [WIDTH/2-1:0] wstrb,
    output logic               wlast, wvalid,
    input  logic               wready
);
  logic [32*sizes::COMMAND_WORDS-1:0] command;
  for (genvar i = 0; i < sizes::COMMAND_WORDS; i++) begin : words
    logic [31:0] held;
    always_ff @(posedge clock) if (sets_word && word_index == i) held <= word;
    assign command[32*i+:32] = held;
  end

  // Plain data, which the interconnect may buffer and pack.
  assign {arprot, awprot, arcache, awcache} = {3'b000, 3'b000, 4'b0011, 4'b0011};

  logic move, is_store, is_short, is_moving, gets, puts, may_put;
  logic [sizes::ADDRESS-1:0] address, stride;
  logic [12:0] bursts;
  logic [4*WIDTH-1:0] got, put;
  burst_mover #(4 * WIDTH) mover (.*);

  if (LOGIC == 0) begin : fft
    fft_logic #(WIDTH) unit (.*);
  end else begin : gram_schmidt
    gram_schmidt_logic #(WIDTH) unit (.*);
  end
endmodule
