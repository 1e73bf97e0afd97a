split: train
text: |-
  Admission date: [2020-09-14](admission)
  Discharge date: [2020-09-18](discharge)

  History of present illness:
  59F with type 2 [diabetes](diabetes) of ten years' standing, presenting with crushing [chest pain](pain) and [diaphoresis](diaphoresis). Both came on together at 06:00 on the day of admission and ceased together the moment the artery was opened that morning. The [ECG](ecg) at 07:10 showed inferior ST elevation. Paramedics had given a single dose of [aspirin](aspirin) at 06:40. A [stress test](stress) in 2018 was negative. No prior cardiac admissions.

  Hospital course:
  Taken for [primary PCI](pci), 07:45 to 08:50, with one drug-eluting stent to the RCA. Two minutes of [complete heart block](block) midway through the procedure responded to atropine. [Echocardiography](echo) on [16 September](sept16) showed an EF of 48% with inferior hypokinesis. A small wrist [hematoma](hematoma) had appeared the day before the scan and resolved the day after it. She was walking the ward without symptoms by the end of her stay. Creatinine stayed at baseline.

  Discharge plan:
  Dual antiplatelet therapy for twelve months, high-intensity statin and beta blocker. Eight weeks of [cardiac rehabilitation](rehab) will begin next month. Before that, [clinic review](clinic) in one week.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2020-09-14, 2020-09-14]
  discharge: [time, 2020-09-18, 2020-09-18]
  diabetes: [event, 2010-06-01, 2035-12-31]
  pain: [event, 2020-09-14 06:00, 2020-09-14 08:15]
  diaphoresis: [event, 2020-09-14 06:00, 2020-09-14 08:15]
  ecg: [event, 2020-09-14 07:10, 2020-09-14 07:15]
  aspirin: [event, 2020-09-14 06:40, 2020-09-14 06:41]
  stress: [event, 2018-05-10 10:00, 2018-05-10 11:00]
  pci: [event, 2020-09-14 07:45, 2020-09-14 08:50]
  block: [event, 2020-09-14 08:16, 2020-09-14 08:18]
  echo: [event, 2020-09-16 10:00, 2020-09-16 10:40]
  sept16: [time, 2020-09-16, 2020-09-16]
  hematoma: [event, 2020-09-15 09:00, 2020-09-17 12:00]
  rehab: [event, 2020-10-12, 2020-12-06]
  clinic: [event, 2020-09-25 10:00, 2020-09-25 10:30]
pairs:
  - [pain, diaphoresis]
  - [pain, ecg]
  - [diaphoresis, ecg]
  - [ecg, aspirin]
  - [ecg, stress]
  - [admission, diabetes]
  - [admission, pci]
  - [pci, block]
  - [echo, sept16]
  - [echo, hematoma]
  - [sept16, hematoma]
  - [pci, echo]
  - [block, echo]
  - [rehab, clinic]
  - [discharge, rehab]
  - [discharge, clinic]
