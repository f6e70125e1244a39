"""The values that pass between stages, the edit vocabulary and the stages' protocols."""
