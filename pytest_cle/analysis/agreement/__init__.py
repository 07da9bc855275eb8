"""How far a reviewer can be trusted: changes between reviews, agreement with labels, and cases to measure it on."""
