"""A file a rule, named after it. Rules are pure: facts in, problems out."""
