"""The audit: can this player be beaten?

`walk` meets the player with every opponent, putting `questions` to it. That proves nothing unless
the player always gives the same answer, so `watch` has `purity` look for any reason why it might
not. Start reading at `audit`.
"""
