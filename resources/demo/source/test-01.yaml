split: test
text: |-
  Admission date: [2021-06-07](admission)
  Discharge date: [2021-06-11](discharge)

  History of present illness:
  61M presenting with [melena](melena), first noticed on 5 June and last passed on 9 June. A [blood count](cbc) on the morning of admission showed Hb 6.8 g/dL. He had taken [naproxen](naproxen) daily from 10 May to 3 June for a [knee sprain](sprain) sustained on 8 May that troubled him until 4 June. No alcohol excess, liver disease or anticoagulant use. BP 102/64, HR 108 on arrival.

  Hospital course:
  [Endoscopy](egd1) on [8 June](june8) showed a gastric ulcer with a visible vessel, and [clipping](clipping) achieved hemostasis before the scope was withdrawn. A two-unit [transfusion](transfusion) had been given on the afternoon of admission. A [pantoprazole infusion](pantoprazole) and [telemetry](telemetry) were started together at noon on the day of admission and discontinued together on the evening of 10 June. Hb remained above 9 g/dL thereafter and he tolerated a normal diet. Gastric biopsies were positive for H. pylori.

  Discharge plan:
  Avoid all NSAIDs. Begin fourteen days of [eradication therapy](eradication) tomorrow. [Endoscopy](egd2) will be repeated in twelve weeks, with a [breath test](breath) in eight weeks. Return at once for black stools or dizziness.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2021-06-07, 2021-06-07]
  discharge: [time, 2021-06-11, 2021-06-11]
  melena: [event, 2021-06-05 08:00, 2021-06-09 08:00]
  cbc: [event, 2021-06-07 09:00, 2021-06-07 09:05]
  naproxen: [event, 2021-05-10, 2021-06-03]
  sprain: [event, 2021-05-08 15:00, 2021-06-04 12:00]
  egd1: [event, 2021-06-08 10:00, 2021-06-08 10:40]
  june8: [time, 2021-06-08, 2021-06-08]
  clipping: [event, 2021-06-08 10:20, 2021-06-08 10:30]
  transfusion: [event, 2021-06-07 13:00, 2021-06-07 17:00]
  pantoprazole: [event, 2021-06-07 12:00, 2021-06-10 19:00]
  telemetry: [event, 2021-06-07 12:00, 2021-06-10 19:00]
  eradication: [event, 2021-06-12, 2021-06-25]
  egd2: [event, 2021-09-03 10:00, 2021-09-03 10:30]
  breath: [event, 2021-08-06 10:00, 2021-08-06 10:30]
pairs:
  - [admission, melena]
  - [melena, cbc]
  - [admission, cbc]
  - [melena, naproxen]
  - [naproxen, sprain]
  - [melena, sprain]
  - [egd1, june8]
  - [june8, clipping]
  - [egd1, clipping]
  - [egd1, transfusion]
  - [cbc, transfusion]
  - [pantoprazole, telemetry]
  - [egd1, egd2]
  - [discharge, eradication]
  - [eradication, breath]
  - [discharge, breath]
