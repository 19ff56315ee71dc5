"""Copies each device's event log to one machine, through an MQTT broker. Each event arrives once.

device's log -> sender (in `bridge mqtt`) -> broker -> collector (`collect`) -> collected_log, one for each device

Only the collector remembers how far each file has come. The sender asks it, and goes on from there.
"""
