"""Points of the calibration function: the least excess risk that a regret costs."""
