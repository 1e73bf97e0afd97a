split: train
text: |-
  Admission date: [2019-11-20](admission)
  Discharge date: [2019-11-26](discharge)

  History of present illness:
  76F with sudden right arm [weakness](weakness) and [aphasia](aphasia), both of witnessed onset at 09:15 on the day of admission and both clearing at the same moment at noon the next day. She has had permanent [atrial fibrillation](af) since 2015. Her [warfarin](warfarin), begun in 2016, was stopped in 2018 after a [fall](fall) that August; the last dose was taken a week after she fell. NIHSS 9 on arrival, glucose normal.

  Hospital course:
  She received [alteplase](alteplase) over one hour from 10:30 on the day of admission. [Head CT](ct1) twenty minutes earlier had excluded hemorrhage. [Head CT](ct2) was repeated on the afternoon of [21 November](nov21) and showed a small left frontal infarct without bleeding. [Carotid ultrasound](carotid) on 22 November found no significant stenosis. She passed a bedside swallow screen and was independent with a cane by the end of the stay. The mechanism was judged cardioembolic.

  Discharge plan:
  Home with her daughter. Start lifelong [apixaban](apixaban) in two days; bleeding risk discussed. [Stroke clinic](clinic) in six weeks. No driving for one month.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2019-11-20, 2019-11-20]
  discharge: [time, 2019-11-26, 2019-11-26]
  weakness: [event, 2019-11-20 09:15, 2019-11-21 12:00]
  aphasia: [event, 2019-11-20 09:15, 2019-11-21 12:00]
  af: [event, 2015-04-01, 2030-12-31]
  warfarin: [event, 2016-02-01, 2018-08-19]
  fall: [event, 2018-08-12 10:00, 2018-08-12 10:01]
  alteplase: [event, 2019-11-20 10:30, 2019-11-20 11:30]
  ct1: [event, 2019-11-20 10:10, 2019-11-20 10:15]
  ct2: [event, 2019-11-21 14:00, 2019-11-21 14:10]
  nov21: [time, 2019-11-21, 2019-11-21]
  carotid: [event, 2019-11-22 10:00, 2019-11-22 10:30]
  apixaban: [event, 2019-11-28, 2030-12-31]
  clinic: [event, 2020-01-07 10:00, 2020-01-07 10:30]
pairs:
  - [weakness, aphasia]
  - [weakness, af]
  - [aphasia, af]
  - [af, warfarin]
  - [warfarin, fall]
  - [af, fall]
  - [admission, fall]
  - [admission, alteplase]
  - [alteplase, ct1]
  - [ct1, ct2]
  - [alteplase, ct2]
  - [ct2, nov21]
  - [nov21, carotid]
  - [ct2, carotid]
  - [discharge, carotid]
  - [discharge, clinic]
