"""Reads what professionals hand in. `files.Reader` is the way in; the modules for formats run in its child process."""

REQUIREMENTS = ("formualizer", "openpyxl", "pillow", "pypdf", "python-docx", "python-pptx")
