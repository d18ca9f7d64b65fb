from keeptrack.holes.catalogue.tables.sightings import signed_angle as signed_angle
