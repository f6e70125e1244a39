def strength_needed(state, step): return 0
def needs_hops(state): return True
