# For the strategy `two-way`. The second mention comes last, so that pairs share what stands before it.
# A question that also named "during" made SmolLM3-3B choose that word for nine in ten pairs.
word: Did {{ first }} happen before or after {{ second }}?
same_time: Two events are at the same time only if they belong to one examination or are reported together.
