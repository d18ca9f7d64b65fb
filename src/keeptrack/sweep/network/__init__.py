"""How the motion passes between clusters, and trajectories made from that."""
