// Clocks the bench until the program exits or its cycles are spent. The last line printed is the outcome.
#include <cstdio>

#include "Vtb.h"
#include "verilated.h"

constexpr int kResetCycles = 4;
constexpr int kMaxCycles = 20000;

int main(int argc, char** argv) {
  Verilated::commandArgs(argc, argv);
  Vtb tb;
  // Start high, so that flops with an asynchronous reset see a falling edge.
  tb.rst_n = 1;
  tb.clk = 0;
  tb.eval();
  for (int cycle = -kResetCycles; cycle < kMaxCycles; ++cycle) {
    tb.rst_n = cycle >= 0;
    tb.clk = 0;
    tb.eval();
    tb.clk = 1;
    tb.eval();
    if (tb.done) {
      std::printf("exit %u\n", tb.exit_code);
      return 0;
    }
  }
  std::printf("hang\n");
  return 0;
}
