"""Figures and explanations. They come from run folders alone."""
