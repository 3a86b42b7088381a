"""Why a pipeline, a rule or a conclusion has its status, in plain words, and what would change it."""
