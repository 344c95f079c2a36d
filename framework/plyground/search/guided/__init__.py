"""Tree search that a trained model guides, as AlphaZero does."""
