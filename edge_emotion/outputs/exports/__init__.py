"""A recording's results in the formats of annotation tools: ELAN, Praat and RTTM."""
