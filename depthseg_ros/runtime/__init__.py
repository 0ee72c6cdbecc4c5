"""From a model bundle to labels, on whichever back end the machine has."""
