"""What happens at the start and the stop of an agent's session."""
