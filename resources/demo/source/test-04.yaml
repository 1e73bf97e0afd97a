split: test
text: |-
  Admission date: [2022-08-22](admission)
  Discharge date: [2022-08-27](discharge)

  History of present illness:
  47M with left [flank pain](pain) from 19 August until the day after admission, and rigors on arrival. [CT](ct) on the morning of admission showed an obstructing 9 mm proximal ureteric stone with hydronephrosis. A [urine dipstick](dipstick) at his family practice on [20 August](aug20) had shown blood only. He has lifelong [cystinuria](cystinuria) and underwent [ureteroscopy](urs1) on the right side in 2017. Temperature 39.1 °C, lactate 3.4 mmol/L.

  Hospital course:
  Emergency [cystoscopy](cystoscopy) on the afternoon of admission allowed [stent insertion](stent), with pus draining before the scope was removed. He became hypotensive that night. [Norepinephrine](norepinephrine) and [arterial monitoring](arterial) were started together at 23:00 and stopped together at noon on 24 August. [Renal ultrasound](ultrasound) on 25 August showed a decompressed kidney. [Ceftriaxone](ceftriaxone) had been started an hour before he went to the operating room and continued until 26 August. Urine grew a sensitive E. coli. Creatinine fell from 2.3 to 1.0 mg/dL.

  Discharge plan:
  Complete seven days of oral ciprofloxacin and drink three liters daily. Left [ureteroscopy](urs2) with laser lithotripsy is booked in four weeks. The stent must not be left beyond three months.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2022-08-22, 2022-08-22]
  discharge: [time, 2022-08-27, 2022-08-27]
  pain: [event, 2022-08-19 10:00, 2022-08-23 10:00]
  ct: [event, 2022-08-22 10:00, 2022-08-22 10:10]
  dipstick: [event, 2022-08-20 10:00, 2022-08-20 10:05]
  aug20: [time, 2022-08-20, 2022-08-20]
  cystinuria: [event, 1975-01-01, 2055-12-31]
  urs1: [event, 2017-05-10 09:00, 2017-05-10 10:00]
  cystoscopy: [event, 2022-08-22 15:00, 2022-08-22 15:40]
  stent: [event, 2022-08-22 15:15, 2022-08-22 15:30]
  norepinephrine: [event, 2022-08-22 23:00, 2022-08-24 12:00]
  arterial: [event, 2022-08-22 23:00, 2022-08-24 12:00]
  ultrasound: [event, 2022-08-25 10:00, 2022-08-25 10:20]
  ceftriaxone: [event, 2022-08-22 14:00, 2022-08-26 14:00]
  urs2: [event, 2022-09-24 09:00, 2022-09-24 10:30]
pairs:
  - [pain, ct]
  - [pain, dipstick]
  - [ct, dipstick]
  - [dipstick, aug20]
  - [discharge, urs1]
  - [admission, cystoscopy]
  - [cystoscopy, stent]
  - [cystoscopy, ceftriaxone]
  - [stent, ceftriaxone]
  - [norepinephrine, arterial]
  - [norepinephrine, ultrasound]
  - [arterial, ultrasound]
  - [discharge, ultrasound]
  - [urs1, urs2]
  - [discharge, urs2]
  - [discharge, cystinuria]
