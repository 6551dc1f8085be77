"""Proofs in a file, for the kernel to check again. `docs/reference/proofs.md` describes the format.

`writing` turns theorems into tables, `reading` gives the tables to the kernel, and `spelling` prints what was proved.
None of them imports anything of the project but the kernel.
"""
