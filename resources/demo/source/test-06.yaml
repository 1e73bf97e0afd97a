split: test
text: |-
  Admission date: [2024-01-08](admission)
  Discharge date: [2024-01-29](discharge)

  History of present illness:
  66F with recurrent major depression, admitted voluntarily with psychomotor slowing and poor oral intake. The current [depressive episode](episode) began in October and remitted in the final week of her stay. A trial of [sertraline](sertraline) from early November to mid-December brought no benefit. Her [bereavement counseling](counseling) had ended in August. [Thyroid testing](thyroid) on the day of admission was normal, as was a [brain MRI](mri) done on [20 December](dec20). No psychosis or substance use.

  Hospital course:
  She consented to a [course of ECT](ect), given from 12 to 26 January. A single [headache](headache) on [17 January](jan17) settled within hours. The [anesthetic assessment](assessment) on 10 January had found no contraindication. [Close observation](observation) and [food charting](charting) were begun together on the evening of admission and discontinued together on 19 January, when she was finishing her meals. Mood and self-care improved steadily, with only mild forgetfulness. She denied suicidal thoughts throughout and regained 2 kg.

  Discharge plan:
  Home with her sister, on venlafaxine. [Psychiatry clinic](clinic) in two weeks; the community nurse will make a [home visit](visit) in two days. Crisis plan provided.
timeline:  # id: [kind, beginning, finish]
  admission: [time, 2024-01-08, 2024-01-08]
  discharge: [time, 2024-01-29, 2024-01-29]
  episode: [event, 2023-10-10, 2024-01-24]
  sertraline: [event, 2023-11-03, 2023-12-15]
  counseling: [event, 2023-05-01, 2023-08-20]
  thyroid: [event, 2024-01-08 14:00, 2024-01-08 14:05]
  mri: [event, 2023-12-20 10:00, 2023-12-20 10:40]
  dec20: [time, 2023-12-20, 2023-12-20]
  ect: [event, 2024-01-12 09:00, 2024-01-26 10:00]
  headache: [event, 2024-01-17 11:00, 2024-01-17 15:00]
  jan17: [time, 2024-01-17, 2024-01-17]
  assessment: [event, 2024-01-10 10:00, 2024-01-10 10:30]
  observation: [event, 2024-01-08 19:00, 2024-01-19 12:00]
  charting: [event, 2024-01-08 19:00, 2024-01-19 12:00]
  clinic: [event, 2024-02-12 10:00, 2024-02-12 10:45]
  visit: [event, 2024-01-31 10:00, 2024-01-31 11:00]
pairs:
  - [episode, sertraline]
  - [sertraline, counseling]
  - [episode, counseling]
  - [admission, thyroid]
  - [thyroid, mri]
  - [mri, dec20]
  - [ect, headache]
  - [headache, jan17]
  - [ect, jan17]
  - [assessment, observation]
  - [assessment, charting]
  - [observation, charting]
  - [sertraline, ect]
  - [mri, ect]
  - [sertraline, mri]
  - [discharge, clinic]
