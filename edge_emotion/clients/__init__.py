"""The daemon's clients: the connection, the dashboard and the bridges. They never see media."""
