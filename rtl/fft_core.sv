// Transforms the 16 lines of a tile in place, by radix-2 decimation in time, with a butterfly for each lane.
//
// The first transform takes natural order to bit-reversed. On a round trip, a second one multiplies by the field and
// takes that back to natural order. A stage goes through all the lines before the next begins, so nothing ever waits
// for the pipeline.
module fft_core #(
    parameter int WIDTH = 32
) (
    input  logic       clock,
    input  logic       reset,
    input  logic       start,
    input  logic [3:0] log_points,
    input  logic [8:0] points_in,     // the rest count as zero, and need not be loaded
    input  logic       is_round_trip,
    output logic       busy,
    output logic       is_computing,  // the butterflies are given work in this cycle

    // What is read comes in the next cycle.
    output logic [        3:0] read_line,
    output logic [        7:0] read_a,
    output logic [        7:1] read_b,
    output logic [        7:0] read_twiddle,  // the first transform's N / 2, and then the second's
    input  logic [4*WIDTH-1:0] a,
    input  logic [4*WIDTH-1:0] b,
    input  logic [4*WIDTH-1:0] field_a,       // of four neighbouring lines
    input  logic [4*WIDTH-1:0] field_b,
    input  logic [2*WIDTH-1:0] twiddle,

    output logic               writes,
    output logic [        3:0] write_line,
    output logic [        7:0] write_a,
    output logic [        7:1] write_b,
    output logic [4*WIDTH-1:0] new_a,
    output logic [4*WIDTH-1:0] new_b
);
  localparam int CYCLES = 3 + sizes::BUTTERFLY_CYCLES;

  wire [3:0] last_stage = log_points - 1'b1;
  wire [7:0] half = 8'd1 << last_stage;
  // If the upper half is all zeros, the first stage would only copy the lower half. The second reads that instead.
  wire skips_a_stage = points_in <= {1'b0, half};

  logic is_first_sweep, is_second_transform;
  logic [3:0] stage, line;
  logic [7:0] pair;
  always_ff @(posedge clock) begin
    if (start) begin
      {is_computing, is_first_sweep, is_second_transform} <= 3'b110;
      {stage, line, pair} <= {3'b0, skips_a_stage, 12'b0};
    end else if (is_computing) begin
      pair <= pair + 1'b1;
      if (pair == half - 1'b1) begin
        {line, pair} <= {line + 1'b1, 8'b0};
        if (&line) begin
          is_first_sweep <= 0;
          stage <= stage == last_stage ? '0 : stage + 1'b1;
          if (stage == last_stage) {is_computing, is_second_transform} <= {is_round_trip && !is_second_transform, 1'b1};
        end
      end
    end
    if (reset) is_computing <= 0;
  end

  // The pair's number, with a 0 or a 1 put in at the stage's bit.
  wire [7:0] span = 8'd1 << stage, below = pair & (span - 1'b1);
  wire [7:0] index_a = (pair - below) << 1 | below;
  logic [7:0] reversed_a;
  bit_reverse reverse (.bits(log_points), .index(index_a), .reversed(reversed_a));
  wire [7:0] place_a = is_second_transform ? index_a : reversed_a;
  wire [7:0] place_b = place_a | (is_second_transform ? span : half >> stage);
  wire [7:0] kept = is_first_sweep && skips_a_stage ? ~half : '1;
  wire [7:0] source_a = place_a & kept, source_b = place_b & kept;

  always_ff @(posedge clock) begin
    {read_line, read_a, read_b} <= {line, source_a, source_b[7:1]};
    read_twiddle <= below << (last_stage - stage) | (is_second_transform ? half : '0);
  end

  wire enable = busy;
  logic a_is_zero, b_is_zero, meets_field, scales;
  logic [1:0] quarter;
  delay #(5, 2) beside_reads (
      .early({is_first_sweep && {1'b0, source_a} >= points_in, is_first_sweep && {1'b0, source_b} >= points_in,
              is_second_transform && stage == 0, line[1:0]}),
      .late({a_is_zero, b_is_zero, meets_field, quarter}),
      .*
  );
  logic [4*WIDTH-1:0] left, right;
  logic [2*WIDTH-1:0] w;
  always_ff @(posedge clock) begin
    left <= a_is_zero ? '0 : a;
    right <= b_is_zero ? '0 : b;
    w <= meets_field ? {field_a[quarter*WIDTH+:WIDTH], field_b[quarter*WIDTH+:WIDTH]} : twiddle;
    scales <= meets_field;
  end

  for (genvar lane = 0; lane < sizes::LANES; lane++) begin : lanes
    butterfly #(WIDTH) fly (
        .a(left[lane*2*WIDTH+:2*WIDTH]),
        .b(right[lane*2*WIDTH+:2*WIDTH]),
        .sum(new_a[lane*2*WIDTH+:2*WIDTH]),
        .difference(new_b[lane*2*WIDTH+:2*WIDTH]),
        .*
    );
  end

  delay #(19, CYCLES) beside_butterflies (.early({line, place_a, place_b[7:1]}), .late({write_line, write_a, write_b}), .*);
  logic [CYCLES-1:0] in_flight;
  always_ff @(posedge clock) in_flight <= reset ? '0 : {in_flight[CYCLES-2:0], is_computing};
  assign writes = in_flight[CYCLES-1];
  assign busy = is_computing || in_flight != 0;
endmodule
