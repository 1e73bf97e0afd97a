# The questions of Kougia et al. (2024), section 3.2. `first` and `second` are the two mentions.
before: Did {{ first }} start before {{ second }} started and end before {{ second }} ended?
after: Did {{ first }} start after {{ second }} started and end after {{ second }} ended?
includes: Did {{ second }} start and end while {{ first }} was happening?
is_included: Did {{ first }} start and end while {{ second }} was happening?
simultaneous: Did {{ first }} and {{ second }} start and end at the same time?
same_event: Given the document D, are {{ first }} and {{ second }} referring to the same event?
