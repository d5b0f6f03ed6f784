// What the modules must agree on. A beat of the bus is four floats: to the FFT, one complex point of each of two lanes.
package sizes;
  localparam int LANES = 2;
  localparam int MULTIPLY_CYCLES = 2;
  localparam int ADD_CYCLES = 4;
  localparam int BUTTERFLY_CYCLES = MULTIPLY_CYCLES + 2 * ADD_CYCLES;
  localparam int DENSITY_CYCLES = 2 * MULTIPLY_CYCLES + 3 * ADD_CYCLES;
  localparam int ADDRESS = 26;  // bits of an address, which counts beats
  localparam int COMMAND_WORDS = 18;
endpackage
