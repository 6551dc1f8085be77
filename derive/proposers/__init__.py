"""The searches behind `logic` and `algebra`. None is trusted: each hands the kernel a certificate for what it finds.

A search runs first, and notes beside each finding how it would be proved. Only the needed proofs are built.
"""
