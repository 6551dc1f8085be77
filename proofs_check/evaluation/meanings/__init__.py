"""The meaning of each operation, as `docs/semantics.md` gives it. The method `_op` evaluates the operation `op`."""
