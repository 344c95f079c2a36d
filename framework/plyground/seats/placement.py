from plyground.seats.resolving import require_sandbox as require_sandbox  # TEMPORARY
