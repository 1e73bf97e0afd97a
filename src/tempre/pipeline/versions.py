"""The versions of the stages that are expensive, or that come before an expensive one.

A cheap rule runs again when its code changes. These run again only when their version is raised,
which is done when a change to the code would change their results.
"""

CORPUS = 2
READERS = {"timeml": 2}
"""For a change to one format's documents, so that nothing on the others is trained again."""
PAIRS = 1
PROMPTING = 1
TRAINING = 1
CONTAINMENT = 1
CLASSIFYING = 1
TAGGING = 1
