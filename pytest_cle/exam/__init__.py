"""The plan and the protocol of the exam: gates, attempts, feedback, resets and checkpoints. It knows no pytest."""
