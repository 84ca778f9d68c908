"""The dashboard: its pages, and the figures, widgets and services that they share."""
