"""All the options of one audit together: as the settings file keeps them, and as a form fills them in."""
