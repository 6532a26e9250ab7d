"""The statistics. Each method is a function of a study, and knows nothing of pages or wording."""
