from keeptrack.holes.catalogue.tables.rates import LOOK_BACK_DAYS as LOOK_BACK_DAYS
