"""What the engines share: how they use Numba, and the parts that any compiled search needs.

searcher     runs an iterative deepening search under a `Limit`
threads      runs one search on several threads, and stops them
table        the transposition table
compiling    compiled functions, and the records that they share with Python
cache        machine code on disk
intrinsics   instructions for bits, memory and the clock
vectors      instructions that work on several numbers at once
"""
