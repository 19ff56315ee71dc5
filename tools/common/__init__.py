"""What the recipes share: manifests, layers, the training loop and the export."""
