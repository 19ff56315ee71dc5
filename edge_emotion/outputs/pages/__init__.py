"""What the visit report and the evaluation report share: the template engine, the charts and the style.

A page runs no script and loads nothing. Its content is a Jinja template beside the module that fills it.
"""
