"""Many recordings: reading them on several cores, and a folder of results that a later run goes on with."""
