"""What only learning needs. It is apart from the rules, so no stored game depends on numpy."""
