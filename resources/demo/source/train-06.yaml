split: train
text: |-
  Admission date: [2022-10-03](admission)
  Discharge date: [2022-10-08](discharge)

  History of present illness:
  83F with [osteoporosis](osteoporosis), diagnosed in 2012, admitted with a displaced left femoral neck fracture seen on a [pelvic radiograph](xray) on the day of admission. Her [fall](fall) had occurred on the evening of [2 October](oct2), when she tripped on a rug; a neighbor found her the next morning. She took [alendronate](alendronate) from 2013 to 2018. No head strike or loss of consciousness. Previously independent at home.

  Hospital course:
  Cemented [hemiarthroplasty](surgery) was performed on the morning of [4 October](oct4). [Propofol sedation](sedation) and [nasal oxygen](oxygen), given alongside a spinal anesthetic, were started together before the incision and stopped together once the wound was dressed. A one-unit [transfusion](transfusion) was given on 6 October for Hb 7.4 g/dL. [Delirium](delirium) had developed on 5 October and cleared on 7 October with reorientation and reduced opioids. She was transferring with one assistant and a walker by the end of the stay. The wound remained dry.

  Discharge plan:
  To a rehabilitation unit, weight bearing as tolerated. Continue enoxaparin for four weeks. [Staple removal](staples) in ten days, then a [zoledronate infusion](zoledronate) in six weeks.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2022-10-03, 2022-10-03]
  discharge: [time, 2022-10-08, 2022-10-08]
  osteoporosis: [event, 2012-03-01, 2032-12-31]
  xray: [event, 2022-10-03 11:00, 2022-10-03 11:10]
  fall: [event, 2022-10-02 20:00, 2022-10-02 20:01]
  oct2: [time, 2022-10-02, 2022-10-02]
  alendronate: [event, 2013-02-01, 2018-02-01]
  surgery: [event, 2022-10-04 09:00, 2022-10-04 10:30]
  oct4: [time, 2022-10-04, 2022-10-04]
  sedation: [event, 2022-10-04 08:40, 2022-10-04 10:40]
  oxygen: [event, 2022-10-04 08:40, 2022-10-04 10:40]
  transfusion: [event, 2022-10-06 10:00, 2022-10-06 13:00]
  delirium: [event, 2022-10-05 18:00, 2022-10-07 10:00]
  staples: [event, 2022-10-18 10:00, 2022-10-18 10:15]
  zoledronate: [event, 2022-11-19 10:00, 2022-11-19 10:30]
pairs:
  - [admission, xray]
  - [xray, fall]
  - [admission, fall]
  - [fall, oct2]
  - [osteoporosis, alendronate]
  - [xray, oct2]
  - [surgery, oct4]
  - [oct4, sedation]
  - [oct4, oxygen]
  - [sedation, oxygen]
  - [transfusion, delirium]
  - [surgery, transfusion]
  - [surgery, delirium]
  - [staples, zoledronate]
  - [alendronate, zoledronate]
  - [discharge, staples]
