class InputError(ValueError):
    """Input that cannot be used. The message is written for the user and says what to do."""
