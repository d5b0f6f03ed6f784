// Reverses the lowest `bits` bits.
module bit_reverse (
    input  logic [3:0] bits,
    input  logic [7:0] index,
    output logic [7:0] reversed
);
  wire [7:0] whole = {index[0], index[1], index[2], index[3], index[4], index[5], index[6], index[7]};
  assign reversed = whole >> (4'd8 - bits);
endmodule
