# Ends with a code that is not a pass, which a core that only claims success does not report.
.include "bench.inc"

    exit 77
