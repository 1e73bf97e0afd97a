split: test
text: |-
  Admission date: [2019-10-05](admission)
  Discharge date: [2019-10-08](discharge)

  History of present illness:
  7-year-old boy with [asthma](asthma) since age three, brought in with [wheeze](wheeze) that began on 4 October and cleared on 7 October. SpO2 was 88% on room air and he spoke in single words. A [head cold](cold) had come and gone in the last week of September. His mother reports that his [fluticasone](fluticasone), prescribed in January, ran out in August and was not refilled. One previous [hospitalization](hospitalization) in 2017, never intubated. Immunizations up to date.

  Hospital course:
  [Continuous albuterol](albuterol) and [high-flow oxygen](oxygen) were started together at 14:00 on the day of admission and stopped together at 20:00 the next day. A twenty-minute [magnesium infusion](magnesium) was added at 16:00 on the first afternoon. A [chest radiograph](cxr) taken that morning had shown hyperinflation without consolidation. He received two doses of dexamethasone. On [7 October](oct7) the family attended [inhaler teaching](teaching) and were given a written action plan. He slept through the final night without desaturation.

  Discharge plan:
  Restart the controller inhaler twice daily with a spacer. [Spirometry](spirometry) in six weeks. [Pediatrician visit](visit) in three days. May return to school next week.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2019-10-05, 2019-10-05]
  discharge: [time, 2019-10-08, 2019-10-08]
  asthma: [event, 2015-06-01, 2035-12-31]
  wheeze: [event, 2019-10-04 18:00, 2019-10-07 12:00]
  cold: [event, 2019-09-24, 2019-09-29]
  fluticasone: [event, 2019-01-15, 2019-08-15]
  hospitalization: [event, 2017-11-03, 2017-11-05]
  albuterol: [event, 2019-10-05 14:00, 2019-10-06 20:00]
  oxygen: [event, 2019-10-05 14:00, 2019-10-06 20:00]
  magnesium: [event, 2019-10-05 16:00, 2019-10-05 16:20]
  cxr: [event, 2019-10-05 11:30, 2019-10-05 11:40]
  oct7: [time, 2019-10-07, 2019-10-07]
  teaching: [event, 2019-10-07 14:00, 2019-10-07 15:00]
  spirometry: [event, 2019-11-19 10:00, 2019-11-19 10:30]
  visit: [event, 2019-10-11 10:00, 2019-10-11 10:20]
pairs:
  - [admission, wheeze]
  - [wheeze, cold]
  - [admission, cold]
  - [admission, asthma]
  - [asthma, hospitalization]
  - [albuterol, oxygen]
  - [albuterol, magnesium]
  - [oxygen, magnesium]
  - [magnesium, cxr]
  - [oct7, teaching]
  - [cxr, teaching]
  - [magnesium, teaching]
  - [fluticasone, albuterol]
  - [discharge, visit]
  - [discharge, spirometry]
  - [spirometry, visit]
