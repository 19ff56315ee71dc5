"""The text of a reply: from phrases, or from a site's own writer."""
