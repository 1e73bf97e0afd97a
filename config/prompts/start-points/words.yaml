# For the strategy `two-way`. The second mention comes last, so that pairs share what stands before it.
word: Did {{ first }} start before or after {{ second }}?
same_time: Two events are at the same time only if they start together, whenever they end.
