"""What an admin asks of the bot: set-up, checks, status and care of the data."""
