"""The documents that a law asks for."""
