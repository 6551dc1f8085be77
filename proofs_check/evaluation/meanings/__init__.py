"""The meaning of each operation, as in `docs/trust/semantics.md`. The method `_op` evaluates the operation `op`."""
