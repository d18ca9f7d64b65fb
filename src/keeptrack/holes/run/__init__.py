"""From files to a catalogue.

`tracker` takes the call, `planning.plan` says which maps are wanted, and `adding` carries that out:
`intake` has `observing` make runs of each map's pixels, and `solving` has the method give them IDs.
"""
