// The two sums of Gram-Schmidt on real vectors. Each result is one burst: the sum of many bursts, each times factors.
//
//   Overlaps: the bursts run along a vector, and the factors are another vector. The host adds up a result's floats.
//   Combination: the bursts are one piece of each of many vectors, and each vector has one beat of factors.
module gram_schmidt_logic #(
    parameter int WIDTH = 32
) (
    input  logic clock,
    input  logic reset,
    // verilator lint_off UNUSEDSIGNAL
    input  logic [32*sizes::COMMAND_WORDS-1:0] command,  // few fields fill their word
    // verilator lint_on UNUSEDSIGNAL
    input  logic start,
    output logic busy,
    output logic is_computing,

    // See burst_mover.
    output logic                      move,
    output logic                      is_store,
    output logic                      is_short,
    output logic [sizes::ADDRESS-1:0] address,
    output logic [sizes::ADDRESS-1:0] stride,
    output logic [              12:0] bursts,
    input  logic                      is_moving,
    input  logic                      gets,
    input  logic [       4*WIDTH-1:0] got,
    output logic                      puts,
    output logic [       4*WIDTH-1:0] put,
    input  logic                      may_put
);
  localparam int A = sizes::ADDRESS;
  localparam int CYCLES = 1 + sizes::MULTIPLY_CYCLES + sizes::ADD_CYCLES;
  localparam logic [A-1:0] BURST = 16;

  // docs/fpga.md describes the command's words.
  wire is_overlap = command[0];
  wire [A-1:0] factors_base = command[32*1+:A];
  wire [12:0] factor_bursts = command[32*2+:13], terms = command[32*4+:13];
  wire [A-1:0] source_base = command[32*3+:A], term_stride = command[32*5+:A];
  wire [A-1:0] results = command[32*6+:A], result_step = command[32*7+:A], target_base = command[32*8+:A];

  localparam logic [1:0] IDLE = 0, FACTORS = 1, SUM = 2, STORE = 3;
  logic [1:0] state;
  logic [A-1:0] source, target, results_left;
  logic [15:0] beat;
  logic [CYCLES-1:0] in_flight;
  wire step_ends = state == IDLE ? start : !move && !is_moving && in_flight == 0;
  wire [1:0] next_state = state != STORE ? state + 1'b1 : results_left != 0 ? SUM : IDLE;
  always_ff @(posedge clock) begin
    move <= step_ends && next_state != IDLE;
    if (step_ends) {state, beat} <= {next_state, 16'b0};
    else if (gets || (puts && may_put)) beat <= beat + 1'b1;
    if (state == IDLE) {source, target, results_left} <= {source_base, target_base, results};
    if (is_store && move) {source, target, results_left} <= {source + result_step, target + BURST, results_left - 1'b1};
    in_flight <= {in_flight[CYCLES-2:0], is_computing};
    if (reset) {state, move, in_flight} <= '0;
  end
  assign busy = state != IDLE;
  assign is_computing = state == SUM && gets;
  assign is_store = state == STORE;
  assign is_short = 0;
  assign {address, stride, bursts} = state == SUM ? {source, term_stride, terms}
                                   : is_store     ? {target, BURST, 13'd1}
                                                  : {factors_base, BURST, factor_bursts};

  logic [4*WIDTH-1:0] factors[4096];
  logic [4*WIDTH-1:0] term, factor;
  always_ff @(posedge clock) begin
    if (state == FACTORS && gets) factors[beat[11:0]] <= got;
    factor <= factors[is_overlap ? beat[11:0] : beat[15:4]];
    term <= got;
  end

  // Each beat of a burst has its own sum, which is long done when the next burst comes to it.
  wire enable = state == SUM;
  logic is_first_term;
  logic [3:0] read_slot, write_slot;
  delay #(5, 1 + sizes::MULTIPLY_CYCLES) beside_products (.early({beat[15:4] == 0, beat[3:0]}), .late({is_first_term, read_slot}), .*);
  delay #(4, sizes::ADD_CYCLES) beside_sums (.early(read_slot), .late(write_slot), .*);

  logic [4*WIDTH-1:0] sums[16];
  logic [4*WIDTH-1:0] updated;
  assign put = sums[is_store ? beat[3:0] : read_slot];
  assign puts = is_store && !move && !beat[4];
  for (genvar i = 0; i < 4; i++) begin : floats
    logic [WIDTH-1:0] product;
    float_multiply #(WIDTH) multiply (.a(term[i*WIDTH+:WIDTH]), .b(factor[i*WIDTH+:WIDTH]), .*);
    float_add #(WIDTH) add (.a(is_first_term ? '0 : put[i*WIDTH+:WIDTH]), .b(product), .sum(updated[i*WIDTH+:WIDTH]), .*);
  end
  always_ff @(posedge clock) if (in_flight[CYCLES-1]) sums[write_slot] <= updated;
endmodule
