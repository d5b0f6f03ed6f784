// Two tiles of lines of up to 256 points. The core works on one, while the other is stored and loaded.
//
// The two points of a butterfly differ in one bit. So with a bank for each parity, the core can read two and write two
// in each cycle. Reads take a cycle.
module double_buffer #(
    parameter int WORD = 128,
    parameter int LINE = 4     // bits of a line's number
) (
    input logic clock,
    input logic core_half,

    input  logic [LINE-1:0] read_line,
    input  logic [     7:0] read_a,
    input  logic [     7:1] read_b,
    output logic [WORD-1:0] a,
    output logic [WORD-1:0] b,

    input logic            writes,
    input logic [LINE-1:0] write_line,
    input logic [     7:0] write_a,
    input logic [     7:1] write_b,
    input logic [WORD-1:0] new_a,
    input logic [WORD-1:0] new_b,

    input  logic [LINE-1:0] line,
    input  logic [     7:0] point,
    input  logic            loads,
    input  logic [WORD-1:0] loaded,
    input  logic            stores,  // without it, `stored` holds
    output logic [WORD-1:0] stored
);
  for (genvar half = 0; half < 2; half++) begin : halves
    for (genvar bank = 0; bank < 2; bank++) begin : banks
      logic [WORD-1:0] words[2**(LINE+7)];
      logic [WORD-1:0] word;
      wire is_cores = core_half == half;
      wire gets_a = ^write_a == bank;
      wire [LINE+6:0] from = is_cores ? {read_line, ^read_a == bank ? read_a[7:1] : read_b} : {line, point[7:1]};
      wire [LINE+6:0] to = is_cores ? {write_line, gets_a ? write_a[7:1] : write_b} : {line, point[7:1]};
      always_ff @(posedge clock) begin
        if (is_cores ? writes : loads && ^point == bank) words[to] <= !is_cores ? loaded : gets_a ? new_a : new_b;
        if (is_cores || stores) word <= words[from];
      end
    end
  end

  logic a_is_odd, stored_is_odd;
  always_ff @(posedge clock) begin
    a_is_odd <= ^read_a;
    if (stores) stored_is_odd <= ^point;
  end
  wire [WORD-1:0] even = core_half ? halves[1].banks[0].word : halves[0].banks[0].word;
  wire [WORD-1:0] odd = core_half ? halves[1].banks[1].word : halves[0].banks[1].word;
  assign a = a_is_odd ? odd : even;
  assign b = a_is_odd ? even : odd;
  assign stored = core_half ? (stored_is_odd ? halves[0].banks[1].word : halves[0].banks[0].word)
                            : (stored_is_odd ? halves[1].banks[1].word : halves[1].banks[0].word);
endmodule
