"""The bundled plugins. They use the public API and entry points, as anybody else's would."""
