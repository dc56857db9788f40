"""Takes mail from the outbox to the relay."""
