"""The bundled players."""
