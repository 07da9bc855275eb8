// One ibex_core with memory, a register file and a few control words. README.md has the memory map.
module tb #(
  parameter bit PMPEnable      = 1'b1,
  parameter bit WritebackStage = 1'b1
) (
  input  logic        clk,
  input  logic        rst_n,
  output logic        done,
  output logic [31:0] exit_code
);
  localparam logic [31:0] Print = 32'h20000, Exit = 32'h20004, FirstLine = 32'h20008;
  localparam int RamWords = 16384, DebugWords = 1024;
  localparam int Timer = 0, Nmi = 1, Halt = 2, Lines = 3;

  logic [31:0] memory [RamWords + DebugWords];
  logic        trace;
  string       image;

  initial begin
    trace = $test$plusargs("trace") != 0;
    if ($value$plusargs("image=%s", image)) $readmemh(image, memory);
  end

  function automatic logic is_memory(logic [31:0] address);
    return address[31:16] == 16'h0 || address[31:12] == 20'h1A110;
  endfunction

  function automatic logic is_control(logic [31:0] address);
    return address >= Print && address < FirstLine + 4 * Lines;
  endfunction

  function automatic int word(logic [31:0] address);
    return address[28] ? RamWords + int'(address[11:2]) : int'(address[15:2]);
  endfunction

  logic        fetch_req, fetch_valid, fetch_err, data_req, data_we, data_valid, data_err;
  logic [31:0] fetch_addr, fetch_word, data_addr, data_in, data_out;
  logic [3:0]  data_bytes;

  always_ff @(posedge clk) begin
    fetch_valid <= rst_n & fetch_req;
    fetch_err   <= fetch_req & ~is_memory(fetch_addr);
    fetch_word  <= is_memory(fetch_addr) ? memory[word(fetch_addr)] : '0;
    data_valid  <= rst_n & data_req;
    data_err    <= data_req & ~is_memory(data_addr) & ~is_control(data_addr);
    data_in     <= is_memory(data_addr) ? memory[word(data_addr)] : '0;
    if (rst_n && data_req && data_we && is_memory(data_addr)) begin
      for (int b = 0; b < 4; b++) if (data_bytes[b]) memory[word(data_addr)][8*b +: 8] <= data_out[8*b +: 8];
    end
    if (rst_n && trace && fetch_req) $display("fetch %h", fetch_addr);
    if (rst_n && trace && data_req && data_we) $display("store %h %h", data_addr, data_out);
    if (rst_n && trace && data_req && !data_we) $display("load  %h", data_addr);
  end

  // A line is high while its count is 1. Larger counts run down to 1, and 0 stays low.
  logic [31:0] count [Lines];

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      done      <= 1'b0;
      exit_code <= '0;
      for (int i = 0; i < Lines; i++) count[i] <= '0;
    end else begin
      for (int i = 0; i < Lines; i++) begin
        if (data_req && data_we && data_addr == FirstLine + 4 * i) count[i] <= data_out;
        else if (count[i] > 1) count[i] <= count[i] - 1;
      end
      if (data_req && data_we && data_addr == Print) $display("print %h", data_out);
      if (data_req && data_we && data_addr == Exit) begin
        done      <= 1'b1;
        exit_code <= data_out;
      end
    end
  end

`ifndef REGISTERS_IN_CORE
  logic [31:0] registers [32];
  logic [31:0] write_data;
  logic [4:0]  read_a, read_b, write_to;
  logic        write;

  always_ff @(posedge clk) if (write && write_to != 0) registers[write_to] <= write_data;
`endif

  ibex_core #(.PMPEnable(PMPEnable), .PMPNumRegions(4), .WritebackStage(WritebackStage)) core (
    .clk_i(clk), .rst_ni(rst_n), .hart_id_i('0), .boot_addr_i('0),
    .instr_req_o(fetch_req), .instr_gnt_i(fetch_req), .instr_rvalid_i(fetch_valid),
    .instr_addr_o(fetch_addr), .instr_rdata_i(fetch_word), .instr_err_i(fetch_err),
    .data_req_o(data_req), .data_gnt_i(data_req), .data_rvalid_i(data_valid), .data_we_o(data_we),
    .data_be_o(data_bytes), .data_addr_o(data_addr), .data_wdata_o(data_out), .data_rdata_i(data_in),
    .data_err_i(data_err),
`ifndef REGISTERS_IN_CORE
    .rf_raddr_a_o(read_a), .rf_raddr_b_o(read_b), .rf_waddr_wb_o(write_to), .rf_we_wb_o(write),
    .rf_wdata_wb_ecc_o(write_data), .rf_rdata_a_ecc_i(registers[read_a]), .rf_rdata_b_ecc_i(registers[read_b]),
`endif
    .irq_software_i(1'b0), .irq_external_i(1'b0), .irq_fast_i('0),
    .irq_timer_i(count[Timer] == 1), .irq_nm_i(count[Nmi] == 1), .debug_req_i(count[Halt] == 1),
    .fetch_enable_i(4'b0101)  // "on" both where the port has one bit and where it has four
  );
endmodule

// Technology cells, as plain wires.
module prim_buf #(parameter int Width = 1) (input logic [Width-1:0] in_i, output logic [Width-1:0] out_o);
  assign out_o = in_i;
endmodule

module prim_clock_gating (input logic clk_i, en_i, test_en_i, output logic clk_o);
  assign clk_o = clk_i;
endmodule
