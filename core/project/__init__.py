"""A user's stored work: tables, settings, trained runs and groups."""
