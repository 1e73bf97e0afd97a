# The question of the strategy `choice`, and a statement for each relation.
which: Given document D, which statement about {{ first }} and {{ second }} is true?
before: "{{ first }} started before {{ second }} started and ended before {{ second }} ended."
after: "{{ first }} started after {{ second }} started and ended after {{ second }} ended."
includes: "{{ second }} started and ended while {{ first }} was happening."
is_included: "{{ first }} started and ended while {{ second }} was happening."
simultaneous: "{{ first }} and {{ second }} started and ended at the same time."
