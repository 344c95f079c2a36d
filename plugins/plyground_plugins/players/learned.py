"""The player that plays by a trained model."""
