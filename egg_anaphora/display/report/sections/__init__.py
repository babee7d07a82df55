"""The sections that any report may have, a file each. Each subject has a folder of its own.

Its docstring is the section's introduction on the page, and explains its terms. It has a PLACE, a
HEADING, and a function `build(run_set)` that yields findings, tables and figures; what is empty is
left out. The first section with a finding opens the page, with its example and its first figure.
"""
