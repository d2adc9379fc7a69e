"""Data and drawing code that several bundled assignments use."""
