split: test
text: |-
  Admission date: [2023-04-17](admission)
  Discharge date: [2023-04-22](discharge)

  History of present illness:
  54F receiving adjuvant chemotherapy for breast cancer, presenting with [fever](fever) that began on the evening of 16 April and settled on 19 April. Neutrophils were 0.2 on arrival. Her second [docetaxel infusion](docetaxel) and [cryotherapy](cryotherapy) to the hands had run over exactly the same hour on [7 April](april7). She underwent [lumpectomy](lumpectomy) in February, following a [core biopsy](biopsy) in January. No cough, dysuria or line tenderness.

  Hospital course:
  [Cefepime](cefepime) was given for febrile neutropenia from noon on the day of admission until 21 April. [Blood cultures](cultures), drawn thirty minutes before the first dose, remained sterile. [Chest CT](ct) on [18 April](april18) showed no infiltrate. Painful oral [mucositis](mucositis), present since 13 April, finally healed on 20 April with mouthwashes. Neutrophils recovered to 1.8 by the end of the stay, and she was eating and drinking well. No source of infection was identified.

  Discharge plan:
  No further antibiotics. The third [chemotherapy cycle](cycle) is deferred to 5 May and will be given with growth factor support. [Oncology review](review) on 28 April. Call the hotline for any temperature above 38 °C.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2023-04-17, 2023-04-17]
  discharge: [time, 2023-04-22, 2023-04-22]
  fever: [event, 2023-04-16 20:00, 2023-04-19 08:00]
  docetaxel: [event, 2023-04-07 10:00, 2023-04-07 11:00]
  cryotherapy: [event, 2023-04-07 10:00, 2023-04-07 11:00]
  april7: [time, 2023-04-07, 2023-04-07]
  lumpectomy: [event, 2023-02-09 09:00, 2023-02-09 10:30]
  biopsy: [event, 2023-01-16 10:00, 2023-01-16 10:30]
  cefepime: [event, 2023-04-17 12:00, 2023-04-21 12:00]
  cultures: [event, 2023-04-17 11:30, 2023-04-17 11:35]
  ct: [event, 2023-04-18 14:00, 2023-04-18 14:10]
  april18: [time, 2023-04-18, 2023-04-18]
  mucositis: [event, 2023-04-13 08:00, 2023-04-20 08:00]
  cycle: [event, 2023-05-05, 2023-05-25]
  review: [event, 2023-04-28 10:00, 2023-04-28 10:30]
pairs:
  - [docetaxel, cryotherapy]
  - [docetaxel, april7]
  - [cryotherapy, april7]
  - [lumpectomy, biopsy]
  - [fever, docetaxel]
  - [admission, cultures]
  - [cefepime, cultures]
  - [cefepime, ct]
  - [cefepime, april18]
  - [ct, april18]
  - [cultures, ct]
  - [biopsy, cefepime]
  - [lumpectomy, cefepime]
  - [fever, mucositis]
  - [discharge, cycle]
  - [docetaxel, cycle]
