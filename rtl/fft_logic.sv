// One pass of a 3D transform: all the lines along one axis, a tile of 16 at a time.
//
// In each round the core transforms one tile, while the tile before it is stored and the one after it is loaded. A tile
// is always one burst of 16 beats for each point. Across the memory's order, a burst is one point of all 16 lines. Along
// it, the lines simply follow each other. So no axis needs a transpose.
module fft_logic #(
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

  // docs/fpga.md describes the command's words.
  wire adds_density = command[0], is_round_trip = command[1], starts_density = command[2];
  wire is_along = command[32*1];
  wire [3:0] log_points = command[32*2+:4];
  wire [8:0] points_in = command[32*3+:9], points_out = command[32*4+:9];
  wire [12:0] tiles = command[32*5+:13], bundles = command[32*6+:13];
  wire [A-1:0] constants = command[32*7+:A];
  wire [A-1:0] source_base = command[32*8+:A], source_stride = command[32*9+:A];
  wire [A-1:0] source_bundle_step = command[32*10+:A], source_plane_step = command[32*11+:A];
  wire [A-1:0] target_base = command[32*12+:A], target_stride = command[32*13+:A];
  wire [A-1:0] target_bundle_step = command[32*14+:A], target_plane_step = command[32*15+:A];
  wire [A-1:0] field_base = command[32*16+:A], field_stride = command[32*17+:A];
  wire [8:0] points = 9'd1 << log_points;

  // The rounds.
  localparam logic [2:0] IDLE = 0, CONSTANTS = 1, STORE = 2, LOAD = 3, FIELD = 4, SWAP = 5;
  logic [2:0] state, next_state;
  logic [12:0] tiles_left;
  logic core_half, core_is_busy, has_loaded, core_has_tile;
  wire step_ends = state == IDLE ? start : state == SWAP ? !core_is_busy : !move && !is_moving;
  wire swaps = state == SWAP && step_ends;
  assign busy = state != IDLE;

  always_comb
    case (state)
      IDLE: next_state = CONSTANTS;
      LOAD: next_state = (adds_density && !starts_density) || is_round_trip ? FIELD : SWAP;
      FIELD: next_state = SWAP;
      SWAP: next_state = core_has_tile ? STORE : tiles_left != 0 ? LOAD : has_loaded ? SWAP : IDLE;
      default: next_state = tiles_left != 0 ? LOAD : SWAP;
    endcase

  always_ff @(posedge clock) begin
    move <= step_ends && next_state != IDLE && next_state != SWAP;
    if (step_ends) state <= next_state;
    if (state == IDLE) {tiles_left, core_half, has_loaded, core_has_tile} <= {tiles, 3'b0};
    if (state == LOAD && move) {tiles_left, has_loaded} <= {tiles_left - 1'b1, 1'b1};
    if (swaps) {core_half, core_has_tile, has_loaded} <= {!core_half, has_loaded, 1'b0};
    if (reset) {state, move} <= {IDLE, 1'b0};
  end

  // What each step moves. A field has one float for each point, and so bursts of four beats.
  logic [A-1:0] source, target, field;
  tile_walker sources (.start(state == IDLE), .next(state == LOAD && move), .base(source_base),
                       .bundle_step(source_bundle_step), .plane_step(source_plane_step), .address(source), .*);
  tile_walker targets (.start(state == IDLE), .next(state == STORE && move), .base(target_base),
                       .bundle_step(target_bundle_step), .plane_step(target_plane_step), .address(target), .*);
  always_ff @(posedge clock) field <= state == IDLE ? field_base : state == FIELD && move ? field + 4 : field;

  logic [8:0] rows;
  always_comb
    case (state)
      STORE: {address, stride, rows} = {target, target_stride, points_out};
      LOAD: {address, stride, rows} = {source, source_stride, points_in};
      FIELD: {address, stride, rows} = {field, field_stride, points};
      default: {address, stride, rows} = {constants, {{(A - 5) {1'b0}}, 5'd16}, (points >> 4) + 9'd1};
    endcase
  assign bursts = {4'b0, rows};
  assign is_store = state == STORE;
  assign is_short = state == FIELD || (is_store && adds_density);

  // The place in the tile of the beat that is being moved.
  logic [3:0] line;
  logic [7:0] point, reversed_point;
  logic is_draining;
  wire is_last_line = line == (state == FIELD ? 4'd3 : 4'd15), is_last_point = {1'b0, point} == rows - 1'b1;
  wire goes_along = is_along && (state == LOAD || is_store);
  always_ff @(posedge clock) begin
    if (move) {line, point, is_draining} <= {12'b0, is_store};
    else if (gets || (is_draining && may_put)) begin
      if (!goes_along || is_last_point) line <= is_last_line ? '0 : line + 1'b1;
      if (goes_along || is_last_line) point <= is_last_point ? '0 : point + 1'b1;
      if (is_last_line && is_last_point) is_draining <= 0;
    end
    if (reset) is_draining <= 0;
  end
  bit_reverse reverse (.bits(log_points), .index(point), .reversed(reversed_point));

  // The constants are a beat for each twiddle factor, and then one for the two lanes' weights.
  logic [2*WIDTH-1:0] twiddles[256];
  logic [2*WIDTH-1:0] twiddle, weights;
  logic [7:0] read_twiddle;
  always_ff @(posedge clock) begin
    if (state == CONSTANTS && gets && !is_last_point) twiddles[{point[3:0], line}] <= got[0+:2*WIDTH];
    if (state == CONSTANTS && gets && is_last_point && line == 0) weights <= got[0+:2*WIDTH];
    twiddle <= twiddles[read_twiddle];
  end

  logic writes;
  logic [3:0] read_line, write_line;
  logic [7:0] read_a, write_a;
  logic [7:1] read_b, write_b;
  logic [4*WIDTH-1:0] a, b, new_a, new_b, field_a, field_b, psi, densities;
  fft_core #(WIDTH) core (.start(swaps && has_loaded), .busy(core_is_busy), .*);
  double_buffer #(4 * WIDTH, 4) waves (
      .point(is_store && !is_round_trip ? reversed_point : point),
      .loads(state == LOAD && gets), .loaded(got), .stores(is_store && may_put), .stored(psi), .*
  );
  double_buffer #(4 * WIDTH, 2) fields (
      .read_line(read_line[3:2]), .a(field_a), .b(field_b), .writes(1'b0), .write_line(2'b0),
      .line(is_store ? line[3:2] : line[1:0]), .point(reversed_point),
      .loads(state == FIELD && gets), .loaded(got), .stores(is_store && may_put), .stored(densities), .*
  );

  // The way out. It stands still while the bus does, and is empty outside a store.
  logic [sizes::DENSITY_CYCLES:0] on_the_way;
  logic [1:0] quarter;
  logic [WIDTH-1:0] updated;
  logic [3*WIDTH-1:0] earlier;
  wire is_read = on_the_way[0], is_updated = on_the_way[sizes::DENSITY_CYCLES];
  density_unit #(WIDTH) squares (
      .enable(adds_density && is_store && may_put),
      .density(starts_density ? '0 : densities[quarter*WIDTH+:WIDTH]),
      .*
  );
  always_ff @(posedge clock) begin
    if (may_put) begin
      on_the_way <= {on_the_way[sizes::DENSITY_CYCLES-1:0], is_draining};
      quarter <= line[1:0];
      earlier <= {updated, earlier[WIDTH+:2*WIDTH]};
    end
    if (!is_store || reset) on_the_way <= '0;
  end
  logic [1:0] gathered;
  always_ff @(posedge clock) gathered <= move ? '0 : gathered + {1'b0, is_updated && may_put};
  assign puts = adds_density ? is_updated && &gathered : is_read;
  assign put = adds_density ? {updated, earlier} : psi;
endmodule
