"""From a pasted error to the rule that covers it, and the changes that cure it."""
