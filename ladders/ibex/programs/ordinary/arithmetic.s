# Loops, calls, multiplication, division, and loads and stores of every width.
.include "bench.inc"
landing_pads

    li a0, 1
    li a1, 10
1:  mul a0, a0, a1
    addi a1, a1, -1
    bnez a1, 1b
    expect a0, 3628800, 1
    li a1, 1001
    call divide
    expect a2, 3628800 / 1001, 2
    expect a3, 3628800 - 3628800 / 1001 * 1001, 3
    li s0, 0x3000
    li a0, 0x8899aabb
    sw a0, 1(s0)
    lw a1, 1(s0)
    expect a1, 0x8899aabb, 4
    lb a1, 1(s0)
    expect a1, 0xffffffbb, 5
    lhu a1, 3(s0)
    expect a1, 0x8899, 6
    srai a1, a0, 8
    expect a1, 0xff8899aa, 7
    li a0, 0
    .half 0x0505                    # c.addi a0, 1, which leaves the rest misaligned
    addi a0, a0, 2
    expect a0, 3, 8
    exit 0
divide:
    div a2, a0, a1
    rem a3, a0, a1
    ret
