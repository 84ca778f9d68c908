"""The stylesheet and scripts. This is a package only so that the wheel carries them."""
