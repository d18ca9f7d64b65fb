"""From files to a catalogue.

`tracker` takes the call, `planning.plan` says which maps are wanted, and `adding.carry_out` adds them:
`observing` makes runs of each map's pixels, and `solving` has the method give those IDs.
"""
