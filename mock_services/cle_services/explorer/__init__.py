"""The apps as their users and authors see them. This shows the quirks, so none of it is served to an agent."""
