split: test
text: |-
  Admission date: [2020-02-10](admission)
  Discharge date: [2020-02-14](discharge)

  History of present illness:
  31F, G2P1, admitted at 36 weeks of [pregnancy](pregnancy) with BP 172/112 and proteinuria. Her [headache](headache) and [blurred vision](vision) had come on together on the evening of 9 February, and both lifted at the same moment on the morning of 12 February. Blood pressure was normal at a [prenatal visit](visit) on [27 January](jan27). The [anatomy scan](scan) at 20 weeks was unremarkable. Her first child was born vaginally at term.

  Hospital course:
  Preeclampsia with severe features was diagnosed. She underwent [cesarean delivery](cesarean) on the morning of [11 February](feb11) for breech presentation, with a vigorous infant weighing 2,540 g. Transient [uterine atony](atony) arose and was corrected with oxytocin before the abdomen was closed. A [magnesium infusion](magnesium) had been started on the evening of admission and continued until 24 hours after delivery. A single [labetalol bolus](labetalol) was given an hour before the magnesium began. Platelets and transaminases stayed within normal limits, and there were no seizures.

  Discharge plan:
  Home with the baby on extended-release nifedipine. [Blood pressure check](check) in three days and [postpartum review](review) in six weeks. Warning symptoms discussed.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2020-02-10, 2020-02-10]
  discharge: [time, 2020-02-14, 2020-02-14]
  pregnancy: [event, 2019-06-03, 2020-02-11 09:10]
  headache: [event, 2020-02-09 19:00, 2020-02-12 08:00]
  vision: [event, 2020-02-09 19:00, 2020-02-12 08:00]
  visit: [event, 2020-01-27 10:00, 2020-01-27 10:30]
  jan27: [time, 2020-01-27, 2020-01-27]
  scan: [event, 2019-10-21 10:00, 2019-10-21 10:45]
  cesarean: [event, 2020-02-11 09:00, 2020-02-11 10:00]
  feb11: [time, 2020-02-11, 2020-02-11]
  atony: [event, 2020-02-11 09:15, 2020-02-11 09:25]
  magnesium: [event, 2020-02-10 19:00, 2020-02-12 09:10]
  labetalol: [event, 2020-02-10 18:00, 2020-02-10 18:02]
  check: [event, 2020-02-17 10:00, 2020-02-17 10:15]
  review: [event, 2020-03-27 10:00, 2020-03-27 10:30]
pairs:
  - [headache, vision]
  - [headache, visit]
  - [vision, visit]
  - [visit, jan27]
  - [visit, scan]
  - [pregnancy, scan]
  - [pregnancy, visit]
  - [cesarean, atony]
  - [cesarean, magnesium]
  - [atony, magnesium]
  - [magnesium, labetalol]
  - [cesarean, feb11]
  - [admission, cesarean]
  - [check, review]
  - [discharge, check]
  - [discharge, review]
