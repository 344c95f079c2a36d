from plyground.seats.resolving import load_bot as load_bot  # TEMPORARY
