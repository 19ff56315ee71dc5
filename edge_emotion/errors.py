"""What can go wrong. Each message says what happened and what to do."""


class EdgeEmotionError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(EdgeEmotionError, ValueError):
    """A file, frame or block of samples cannot be used."""


class SettingsError(EdgeEmotionError, ValueError):
    """A setting is unknown, or its value is not allowed."""


class DeviceError(EdgeEmotionError):
    """A camera or microphone cannot be opened or read."""


class PrivacyError(EdgeEmotionError):
    """The kernel cannot enforce what a strict lock-down asks for."""


class ServiceError(EdgeEmotionError):
    """The daemon cannot be started, reached or installed."""


class ModelError(EdgeEmotionError):
    """The model bundle is missing or damaged, or the runtime cannot run it."""
