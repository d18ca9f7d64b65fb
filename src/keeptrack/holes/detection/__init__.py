"""Finding coronal holes in EUV brightness: arrays in, masks out."""
