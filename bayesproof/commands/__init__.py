"""One module for each command; each defines the Typer application `app`."""
