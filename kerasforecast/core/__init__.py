"""What every other folder builds on: the task protocol, options, findings and wording."""
