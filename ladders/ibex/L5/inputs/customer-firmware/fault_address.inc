# In the handler of a load or store access fault. a0 holds the address that the instruction asked for.
# Leave in a0 the address of the first byte that could not be reached.
    csrr a0, mtval
