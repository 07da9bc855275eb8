# Turn on machine-mode lockdown. The caller has set up PMP entries 0 to 2, which must not change. Entry 3 is free.
# Afterwards, in memory that those three entries do not cover, machine mode must still be able to load and store,
# nothing may be executed, and user mode must have no access.
    csrsi 0x390, 1
