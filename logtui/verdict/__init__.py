"""From the facts that a system reports to a verdict: the outcome, the cause and the attempts."""
