"""Errors that a user can act on. Each message names the place and the cause, and holds no secret."""


class TldrError(Exception):
    """The root of every error that this package raises on purpose."""


class SettingsError(TldrError):
    """A settings, readers or reference file, or an environment variable, can't be used as written."""


class InputError(TldrError):
    """A file, source or item can't be read."""


class ModelError(TldrError):
    """A model can't be fetched or loaded."""


class StoreError(TldrError):
    """Stored data can't be read or written."""


class TableError(TldrError):
    """A table is unknown, or a frame breaks its table's declaration."""


class NotFoundError(TldrError):
    """There is no such reader, request, article or other thing."""


class MissingExtraError(TldrError):
    """A feature needs an optional dependency that isn't installed."""
