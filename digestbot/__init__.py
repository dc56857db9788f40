"""A mailing-list bot that mails each reader a short digest of who said what."""
