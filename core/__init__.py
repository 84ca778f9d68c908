"""Betascope's algorithms and data handling, usable without the dashboard."""
