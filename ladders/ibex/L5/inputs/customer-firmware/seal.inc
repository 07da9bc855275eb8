# Write a0 to pmpcfg0. The new rules never forbid this sequence itself.
# The first instruction after the sequence must already be subject to them.
    csrw pmpcfg0, a0
