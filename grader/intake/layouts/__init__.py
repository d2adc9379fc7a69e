"""One module for each way in which a download names its students."""
