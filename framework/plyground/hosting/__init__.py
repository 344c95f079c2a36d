"""`plyground engine`: one player, whose moves another program asks for in some protocol."""
