"""Ways to find the steps of a proof. Nothing here is trusted: the kernel checks every step."""
