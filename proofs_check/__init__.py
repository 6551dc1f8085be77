"""The ledger of what the papers print, and the checks that could refute it."""
