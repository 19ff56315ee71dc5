"""Is this machine set up well, and how fast is it?"""
