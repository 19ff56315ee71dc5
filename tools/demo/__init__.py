"""Makes the synthetic sample that `stream --demo` plays."""
