"""What a user can say: every option, and the settings file. Nothing here imports a scientific library."""
