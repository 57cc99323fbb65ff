"""`migrate bulk`: many repositories, each in a clone and a process of its own."""
