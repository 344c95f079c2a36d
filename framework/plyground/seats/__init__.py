"""Seats: putting a player in front of the referee, in this process, a child or over a network.

`resolving` turns a spec into a `PlayerSource`, which opens a `Seat`. When something goes wrong,
`blame` decides whether the player loses.
"""
