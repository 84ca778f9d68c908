"""A project as a page shows it: the step from its state to controls, figures and sentences."""
