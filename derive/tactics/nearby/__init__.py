"""What limits and derivatives share: continuity, and reasoning about a variable that is far along an approach."""
