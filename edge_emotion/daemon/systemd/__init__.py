"""Installing the units, and telling systemd of a service's health."""
