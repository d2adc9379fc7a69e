"""The bundled assignments, one folder each."""
