"""The app for browsers. Its rules come from `Game`, and its searches from the backend."""
