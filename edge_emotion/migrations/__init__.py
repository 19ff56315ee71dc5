"""What earlier releases stored, turned into today's formats. No other part knows of an earlier format."""
