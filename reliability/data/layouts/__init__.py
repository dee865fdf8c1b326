"""Any layout to a long table. `long.lay_out` takes these steps, in this order.

    pattern, plan                       what the arguments ask for
    sheets                              the tables to read
    matching, slips, contents, measures which of their columns hold which scores
    screening                           refuse those that are no ratings
    stacking, assembly, subjects        set them one below another
    account                             say what was understood

Where no pattern was given, `grid` and `proposal` look for one, and `unstated` offers it.
"""
