"""The files with which the MQTT bridge proves who it is, and checks its broker."""

import ssl
from typing import NoReturn

from edge_emotion.errors import InputError
from edge_emotion.settings.text_files import read_secret

MAX_PASSWORD_BYTES = 65_535
"""MQTT's own limit."""


def read_password(path: str) -> str:
    """The white space around it is the editor's, not the password's."""
    password = read_secret(path, "password file", MAX_PASSWORD_BYTES)
    if not password or any(character in password for character in "\r\n\0"):
        raise InputError(f"The password file {path} must hold the password alone, on one line.")
    return password


def tls_context(ca_file: str | None, cert_file: str | None, key_file: str | None) -> ssl.SSLContext:
    """The broker's certificate and name are always checked: against `ca_file`, or else the system's authorities."""

    def refuse_to_ask() -> NoReturn:
        raise InputError(
            f"The key in {key_file or cert_file} has a passphrase, which a service cannot type. Remove it."
        )

    files = ca_file
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if cert_file:
            files = " with ".join(filter(None, (cert_file, key_file)))
            context.load_cert_chain(cert_file, key_file, refuse_to_ask)
    except OSError as error:
        raise InputError(
            f"{files} cannot be used for TLS: {error.strerror}. Give readable files in PEM format."
        ) from None
    return context
