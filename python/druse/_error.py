class Error(RuntimeError):
    """A failure that you can act on. The message names the cause and the mend."""

    __module__ = "druse"
