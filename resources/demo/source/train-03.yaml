split: train
text: |-
  Admission date: [2022-05-09](admission)
  Discharge date: [2022-05-14](discharge)

  History of present illness:
  24M with periumbilical [abdominal pain](pain) migrating to the right iliac fossa. It began on 6 May and persisted until the second postoperative day. [CT](ct) on the morning of admission showed perforated appendicitis. He had been sent home from an [urgent care visit](visit) on [7 May](may7) with a diagnosis of gastroenteritis. Surgical history: [tonsillectomy](tonsillectomy) at age six. No regular medication or allergies.

  Hospital course:
  Laparoscopic [appendectomy](appendectomy) on the afternoon of admission found pus in the pelvis, and [peritoneal lavage](lavage) was performed before closure. IV [piperacillin-tazobactam](piptazo) had been started two hours before surgery and ran until 13 May. Recovery was slowed by [ileus](ileus) from 10 to 12 May. [Nasogastric suction](suction) and [bowel rest](rest) were ordered at the same time on the evening of 10 May and lifted together on the morning of 12 May. By discharge he was afebrile, eating normally and passing stool, with clean port sites.

  Discharge plan:
  No heavy lifting for four weeks. [Surgical follow-up](followup) in three weeks to discuss histology. The practice nurse will do a [wound check](wound) in five days.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2022-05-09, 2022-05-09]
  discharge: [time, 2022-05-14, 2022-05-14]
  pain: [event, 2022-05-06 14:00, 2022-05-11 12:00]
  ct: [event, 2022-05-09 09:00, 2022-05-09 09:15]
  visit: [event, 2022-05-07 15:00, 2022-05-07 16:00]
  may7: [time, 2022-05-07, 2022-05-07]
  tonsillectomy: [event, 2004-07-01 09:00, 2004-07-01 10:00]
  appendectomy: [event, 2022-05-09 14:00, 2022-05-09 15:40]
  lavage: [event, 2022-05-09 15:00, 2022-05-09 15:15]
  piptazo: [event, 2022-05-09 12:00, 2022-05-13 12:00]
  ileus: [event, 2022-05-10 08:00, 2022-05-12 09:00]
  suction: [event, 2022-05-10 19:00, 2022-05-12 08:00]
  rest: [event, 2022-05-10 19:00, 2022-05-12 08:00]
  followup: [event, 2022-06-04 10:00, 2022-06-04 10:30]
  wound: [event, 2022-05-19 10:00, 2022-05-19 10:15]
pairs:
  - [admission, ct]
  - [ct, visit]
  - [admission, visit]
  - [visit, may7]
  - [pain, visit]
  - [pain, may7]
  - [appendectomy, lavage]
  - [appendectomy, piptazo]
  - [lavage, piptazo]
  - [ct, appendectomy]
  - [suction, rest]
  - [appendectomy, suction]
  - [appendectomy, rest]
  - [followup, wound]
  - [discharge, followup]
  - [tonsillectomy, ileus]
