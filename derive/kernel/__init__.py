"""The trusted code: whatever is called proved was issued by `theorem.py`, from the other modules here."""
