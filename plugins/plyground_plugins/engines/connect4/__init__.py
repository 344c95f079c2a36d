"""An exact solver for Connect Four boards that fit in 64 bits, which plays the 7x6 board perfectly.

plugin        registers the engine, and decides which boards to take
searcher      the exact value, or the best move that the limit allows
book          who wins the 7x6 openings, and how
null_window   asks the search yes-or-no questions, within a budget and on threads
bounds        the scale of scores, what is known of one, and what to ask next
search        the compiled search
parity        bounds that need no search
table         what earlier searches proved
bitboards     the bit layout, lines and threats
"""
