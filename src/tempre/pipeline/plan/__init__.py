"""What a run would ask and cost, found without calling a model."""
