"""Rules to labelled arguments. Nothing here knows about machine learning."""
