"""From outcomes to a result: second chances, points and diagnoses."""
