split: train
text: |-
  Admission date: [2021-03-02](admission)
  Discharge date: [2021-03-08](discharge)

  History of present illness:
  68M ex-smoker with longstanding [COPD](copd), brought in with confusion and SpO2 84% on room air. [Chest X-ray](cxr1) on the day of admission showed right lower lobe consolidation. He had finished a five-day course of [amoxicillin](amoxicillin) on 26 February without benefit. His [cough](cough) began three days before the first dose and has still not cleared. [Blood cultures](cultures), drawn in the ED an hour before the film, grew pneumococcus.

  Hospital course:
  Treated for bacteremic pneumonia with IV [ceftriaxone](ceftriaxone) and [prednisone](prednisone), first doses given together on the evening of admission and last doses together on the morning of 7 March. He needed [BiPAP](bipap) for hypercapnia from the night of 2 March until 5 March. A brief run of [atrial fibrillation](af) on [4 March](march4) reverted within two hours. [Echocardiography](echo) on 6 March showed preserved LV function and no vegetation. Renal function remained normal and mentation returned to baseline.

  Discharge plan:
  Home on room air. Start oral [levofloxacin](levofloxacin) tomorrow for five days. [Chest X-ray](cxr2) again in six weeks to confirm resolution. Inhaler technique reviewed.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2021-03-02, 2021-03-02]
  discharge: [time, 2021-03-08, 2021-03-08]
  copd: [event, 2010-01-01, 2035-12-31]
  cxr1: [event, 2021-03-02 11:00, 2021-03-02 11:10]
  amoxicillin: [event, 2021-02-22, 2021-02-26]
  cough: [event, 2021-02-19, 2021-03-20]
  cultures: [event, 2021-03-02 10:00, 2021-03-02 10:10]
  ceftriaxone: [event, 2021-03-02 18:00, 2021-03-07 08:00]
  prednisone: [event, 2021-03-02 18:00, 2021-03-07 08:00]
  bipap: [event, 2021-03-02 22:00, 2021-03-05 09:00]
  af: [event, 2021-03-04 13:00, 2021-03-04 14:30]
  march4: [time, 2021-03-04, 2021-03-04]
  echo: [event, 2021-03-06 10:00, 2021-03-06 10:40]
  levofloxacin: [event, 2021-03-09, 2021-03-13]
  cxr2: [event, 2021-04-19 10:00, 2021-04-19 10:10]
pairs:
  - [admission, cxr1]
  - [admission, cultures]
  - [cxr1, cultures]
  - [admission, amoxicillin]
  - [cxr1, amoxicillin]
  - [amoxicillin, cough]
  - [admission, cough]
  - [ceftriaxone, prednisone]
  - [bipap, af]
  - [af, march4]
  - [bipap, march4]
  - [af, echo]
  - [bipap, echo]
  - [discharge, levofloxacin]
  - [levofloxacin, cxr2]
  - [cxr1, cxr2]
