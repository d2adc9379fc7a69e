"""What passes between a judge and its worker, and how."""
