"""All that knows pytest: collection, fixtures, markers, xdist, the terminal and JUnit."""
