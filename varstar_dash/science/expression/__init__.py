"""Arithmetic and conditions on columns, parsed and checked. Nothing reaches `eval`."""
