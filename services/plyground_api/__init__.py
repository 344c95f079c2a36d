"""The generated stubs of the wire contract."""
