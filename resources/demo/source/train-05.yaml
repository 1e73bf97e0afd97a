split: train
text: |-
  Admission date: [2023-01-16](admission)
  Discharge date: [2023-01-20](discharge)

  History of present illness:
  19F with [type 1 diabetes](diabetes) since age nine, presenting with drowsiness and deep, rapid breathing. A [blood gas](gas) on the morning of admission showed pH 7.08 with ketones of 6.1 mmol/L. [Vomiting](vomiting) had begun on 15 January and last occurred on 17 January. A [pump failure](failure) lasted from the morning to the evening of [14 January](jan14), and she took no correction doses afterward. She had recovered from [influenza](influenza) in December.

  Hospital course:
  Diabetic ketoacidosis was treated with an [insulin infusion](insulin) and [IV fluids](fluids), started together at noon on the day of admission and stopped together at noon on 18 January. [Hypokalemia](hypokalemia) appeared on the morning of 17 January and was corrected by that evening. She attended a one-hour [education session](education) on sick-day rules on 19 January. Her [ICU stay](icu) had run from an hour before the infusions began until six hours after they ended. No infection was found. HbA1c was 9.4%.

  Discharge plan:
  Resume the pump with new infusion sets and keep backup pens at home. [Endocrine clinic](clinic) in four weeks, with a [nurse call](call) in three days.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2023-01-16, 2023-01-16]
  discharge: [time, 2023-01-20, 2023-01-20]
  diabetes: [event, 2013-01-01, 2080-12-31]
  gas: [event, 2023-01-16 10:00, 2023-01-16 10:05]
  vomiting: [event, 2023-01-15 06:00, 2023-01-17 08:00]
  failure: [event, 2023-01-14 08:00, 2023-01-14 21:00]
  jan14: [time, 2023-01-14, 2023-01-14]
  influenza: [event, 2022-12-08, 2022-12-16]
  insulin: [event, 2023-01-16 12:00, 2023-01-18 12:00]
  fluids: [event, 2023-01-16 12:00, 2023-01-18 12:00]
  hypokalemia: [event, 2023-01-17 06:00, 2023-01-17 18:00]
  education: [event, 2023-01-19 10:00, 2023-01-19 11:00]
  icu: [event, 2023-01-16 11:00, 2023-01-18 18:00]
  clinic: [event, 2023-02-17 10:00, 2023-02-17 10:30]
  call: [event, 2023-01-23 10:00, 2023-01-23 10:15]
pairs:
  - [admission, gas]
  - [gas, vomiting]
  - [admission, vomiting]
  - [vomiting, failure]
  - [failure, jan14]
  - [gas, influenza]
  - [insulin, fluids]
  - [insulin, hypokalemia]
  - [fluids, hypokalemia]
  - [insulin, icu]
  - [education, icu]
  - [hypokalemia, education]
  - [insulin, education]
  - [failure, insulin]
  - [discharge, clinic]
  - [influenza, call]
