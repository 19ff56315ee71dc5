"""What a turn says and calls for: its news, its needs, a site's topics, and the crisis guard."""
