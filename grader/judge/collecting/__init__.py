"""Finding an assignment's checks with pytest, and calling them."""
