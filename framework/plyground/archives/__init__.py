"""Files of whole games, and the opening books made of them."""
